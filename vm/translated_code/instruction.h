// The interpreter's internal instructions. A method is translated into them once, at its first call.
//
// They are register-based: operands are frame slots, so most loads, stores and constants of the bytecode are
// eliminated. Each starts with its handler, a function that executes it and then tail-calls the next instruction's
// handler. An instruction that refers to the constant pool initially has the handler link_instruction, which sets the
// operands and then, with a release store, the final handler.
#pragma once

#include <cstdint>

#include "vm/metadata/call_adapter.h"
#include "vm/metadata/class.h"
#include "vm/threads/frame.h"

namespace tessera::vm {

struct Instruction;

using Handler = void (*)(const Instruction* pc, Frame& frame, Thread& thread);

// By convention `a` is the slot written, or the value stored, and `b` the first slot read. `c` is a second slot, an
// immediate, a field offset, or a jump in bytes.
struct Instruction {
  Handler handler;
  std::uint16_t a;
  std::uint16_t b;
  std::int32_t c;

  const Instruction* add_offset(std::ptrdiff_t offset_bytes) const {
    return reinterpret_cast<const Instruction*>(reinterpret_cast<const std::byte*>(this) + offset_bytes);
  }
  // Instructions are in writable memory: linking, inline caches and profiling modify them during execution.
  template <class Form = Instruction>
  Form& cast_to() const {
    return *static_cast<Form*>(const_cast<Instruction*>(this));
  }
  template <class Form = Instruction>
  const Instruction* get_next() const {
    return add_offset(sizeof(Form));
  }
};

// An instruction with an 8-byte operand.
struct WideInstruction : Instruction {
  union {
    Value constant;
    const Ref* root;    // an object constant, or the mirror that holds a static
    gc::Header header;  // of the object to allocate
    Class* type;
  };
};

// checkcast and instanceof. `c` caches the id of a class that passed the test.
struct TypeTestInstruction : Instruction {
  Class* type;
  ClassId failed_class_id;
};

// `a` receives the result, the callee's frame starts after `b` slots, and `c` slots are passed.
//
// The verifier does not check interface types. So if dispatch does not prove the receiver's type, `c` also holds the
// constant pool index of the interface that the receiver must implement. Such a call uses no intrinsic.
struct CallInstruction : Instruction {  // NOLINT(bugprone-tagged-union-member-count): the handler is the tag
  static constexpr unsigned kMaxListedSlots = 6;
  static constexpr unsigned kSpecialBit = 1U << 15;  // with an interface index: `method` runs, and none is selected
  static constexpr unsigned kInterfaceIndexShift = 16;

  unsigned get_slot_count() const { return c & (kSpecialBit - 1); }
  unsigned get_interface_index() const { return static_cast<unsigned>(c) >> kInterfaceIndexShift; }  // 0 if none

  Method* method;
  union {
    Method* cached_method;  // the inline cache, set once: the target for receivers of `cached_class`
    const Adapter* adapter;
  };
  ClassId cached_class;
  std::uint16_t arguments[kMaxListedSlots];  // with more than kMaxListedSlots, consecutive slots from arguments[0]
};

// `a` is the key, `c` the default jump. The cases follow: jumps by key for a table, else sorted by key.
struct SwitchInstruction : Instruction {
  struct Case {
    std::int32_t key;
    std::int32_t displacement;
  };
  std::int64_t case_count;

  Case* get_cases() const { return reinterpret_cast<Case*>(&cast_to<SwitchInstruction>() + 1); }
};

// The classes seen at a virtual or interface call, a checkcast, an instanceof or an aastore (of the value). An id may
// belong to a class that has been unloaded: see find_live_class.
struct TypeProfile {
  ClassId classes[2];
  std::uint32_t counts[2];
  std::uint32_t other_count;
  std::uint32_t null_count;
};

struct TypeProfileInstruction : Instruction {
  TypeProfile profile;
};

}  // namespace tessera::vm
