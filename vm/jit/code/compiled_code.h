// The machine code of one method or OSR entry, and the metadata that describes its frames.
//
//   higher   | arguments past the eighth | return address | spill slots | outgoing arguments |   lower, rsp
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "vm/jit/ir/node.h"

namespace tessera::vm {
class Metaspace;
}

namespace tessera::vm::jit {

// A property of the running program that holds until a class is defined or a call site changes.
struct Assumption {
  enum class Category : std::uint8_t { kNotOverridden, kNoSubclass, kNoFinalizableSubclass, kCallSiteTarget };

  Category category;
  std::uintptr_t subject;  // a Method, a Class, or a CallSite's identity hash

  static Assumption make_assumption(Category category, const void* subject) {
    return {category, reinterpret_cast<std::uintptr_t>(subject)};
  }
  std::uint64_t get_key() const { return subject << 2 | static_cast<unsigned>(category); }
};

// The location of one value at deoptimization.
struct SiteValue {
  enum Storage : std::uint32_t { kDead, kRegister, kStack, kConstant, kObject };

  Storage storage : 3;
  std::uint32_t is_ref : 1;
  std::uint32_t index : 28;  // of the saved register, the word above rsp, the constant, or the site's object

  bool operator==(const SiteValue&) const = default;
};

struct SiteConstant {
  std::int64_t bits;  // for a reference, the address of its slot
  Class* owner;       // of that slot
};

// One Java frame; its values are ordered as in DeoptState.
struct SiteFrame {
  Method* method;
  std::int32_t caller_index;  // or -1
  std::uint32_t first_value;
  std::uint32_t value_count;
  std::uint16_t bci;
  std::uint16_t local_count;
};

// An object to rematerialize; its values are ordered as in VirtualObjectState.
struct SiteObject {
  Class* klass;
  std::uint64_t header;
  std::uint32_t size_bytes;
  std::int32_t length;
  std::uint32_t first_field;
  std::uint32_t field_count;
  std::uint32_t first_value;
};

// A return address in compiled code.
struct Site {
  enum class ResumeMode : std::uint8_t {
    kTrap,                // nothing returns here
    kReexecute,           // the interpreter reexecutes the bytecode
    kUnlockAndReexecute,  // the same, after the monitor that it has just entered is released
    kAfterCall,
  };

  std::uint32_t offset;
  std::int32_t frame_index;  // the innermost
  std::uint32_t first_object;
  std::uint32_t first_ref_slot;
  std::uint32_t handler_offset;  // the offset at which an exception continues, or 0
  std::uint16_t object_count;
  std::uint16_t ref_slot_count;
  std::uint16_t ref_registers;  // a bit per register
  ResumeMode resume;
  DeoptReason reason;
  bool returns_ref;
  bool has_handler;  // see Node::kHasHandler
};

struct CompiledCode {
  static constexpr int kNoOsrBci = -1;

  // An access that is an implicit null check or may be in a truncated mapped file, and its trap.
  struct FaultEntry {
    std::uint32_t offset;
    std::uint32_t trap_offset;
  };
  // The 32-bit displacement at `offset` must be relocated to `stub`.
  struct StubRelocation {
    std::uint32_t offset;
    const void* stub;
  };

  Method* method = nullptr;
  int osr_bci = kNoOsrBci;
  unsigned id = 0;
  unsigned compile_micros = 0;
  std::uint8_t* start = nullptr;
  std::uint32_t size_bytes = 0;
  // The code ends with a one-byte nop for each site, and then a jump that deoptimizes the returning frame. A return
  // address is redirected to its site's nop, so it still identifies the site.
  std::uint32_t deoptimization_pad_offset = 0;
  std::uint32_t frame_bytes = 0;  // without the return address

  // Until the code is copied into the cache.
  std::vector<std::uint8_t> machine_code;
  std::vector<StubRelocation> stub_relocations;
  std::uint64_t call_site_change_count = 0;  // at the start of the compilation

  std::vector<Site> sites;  // by offset
  std::vector<SiteFrame> frames;
  std::vector<SiteValue> values;
  std::vector<SiteConstant> constants;
  std::vector<SiteObject> objects;
  std::vector<VirtualField> object_fields;
  std::vector<std::uint32_t> ref_slots;  // words above rsp
  std::vector<FaultEntry> faults;        // by offset

  std::vector<Assumption> assumptions;
  std::vector<const Metaspace*> unloadable_metaspaces;

  std::atomic<unsigned> trap_count = 0;
  // The latest sweep that may not free this: it was on a stack, or not yet retired, when that sweep began.
  std::atomic<std::uint64_t> last_live_sweep = 0;
  // Written under the registry's lock.
  bool is_retired = false;               // not entrant
  std::atomic<bool> is_invalid = false;  // its frames must deoptimize

  const Site& find_site(const std::uint8_t* return_address) const;
  const std::uint8_t* get_deoptimization_address(const Site& site) const {
    return start + deoptimization_pad_offset + (&site - sites.data());
  }
};

}  // namespace tessera::vm::jit
