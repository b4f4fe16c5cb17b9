// The calls from compiled code into the runtime.
//
// Each goes through a stub that saves the registers, so it clobbers only rax and rdx. Operands are in those two and the
// result is in rax. An exception that is pending afterwards is thrown at the stub's return address.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tessera::vm {
class Thread;
}

namespace tessera::vm::jit {

enum class RuntimeEntry : std::uint8_t {
  // These replace calls, which preserve no register, so only the arguments are saved.
  kCallInterpreter,  // rax: the Method; arguments as for any call
  kCallInterface,    // the same, for a Method that has not been selected yet
  kNewMultiArray,    // rax: the Class; arguments: the number of lengths, then the lengths
  kNewCheckError,    // rax: a CheckError; arguments: what its message needs
  kUnwind,
  // These preserve all registers.
  kTrap,
  kRandomTrap,
  kDeoptimizeInvalidCode,  // reached from the deoptimization pad
  kStackOverflow,
  kPoll,
  kAllocate,      // rax: the header; edx: the length
  kEnterMonitor,  // eax: the object
  kExitMonitor,   // the same; deoptimizes if it is not held
  kExitMethodMonitor,
  // These reach no safepoint.
  kLoadRef,             // eax: the object; rdx: the slot
  kLoadRefNoKeepAlive,  // rdx: the slot
  kStoreRef,            // rax: the slot; edx: the value
  kFlushBuffers,
  kTestSubtype,  // rax: a key of subtype_cache
};
inline constexpr unsigned kEntryCount = static_cast<unsigned>(RuntimeEntry::kTestSubtype) + 1;

enum class CheckError : std::uint8_t { kNull, kIndex, kDivision, kCast, kStore };

// Registers are numbered as x86 does, with the vector registers from 16.
enum Register : std::uint8_t { kRax = 0, kRdx = 2, kFirstVector = 16, kRegisterCount = 32 };
// rsi, rcx, r8, r9, rdi, rbx, r10 and r11. Floats are passed as raw bits, and so is the result, in rax.
inline constexpr std::uint8_t kArgumentRegisters[] = {6, 1, 8, 9, 7, 3, 10, 11};
inline constexpr unsigned kArgumentRegisterCount = sizeof kArgumentRegisters;

using ReturnAddress = const std::uint8_t*;

// What a stub leaves on the stack. The stack arguments follow it.
struct SavedRegisters {
  std::uint64_t registers[kRegisterCount];
  ReturnAddress* resume;  // the stub returns through this word, at first the next one
  ReturnAddress return_address;

  std::uint64_t get_argument(unsigned index) const {
    if (index < kArgumentRegisterCount) return registers[kArgumentRegisters[index]];
    return reinterpret_cast<const std::uint64_t*>(this + 1)[index - kArgumentRegisterCount];
  }
};

void run_runtime_entry(Thread* thread, SavedRegisters* saved, RuntimeEntry entry);

// Caches slow subtype tests. An entry is (supertype id << 33 | subtype id << 1), plus 1 if the test holds.
inline constexpr unsigned kSubtypeCacheBits = 12;
inline constexpr std::uint64_t kSubtypeCacheMultiplier = 0x9e3779b97f4a7c15;  // 2^64 over the golden ratio
inline constexpr std::uint32_t kComponentTypeBit = 1U << 30;  // in the supertype id: test against its component type
extern std::uint64_t subtype_cache[1U << kSubtypeCacheBits];

// With -XX:+DeoptimizeRandom each check decrements this, and traps when it is negative.
extern std::int32_t checks_until_trap;

}  // namespace tessera::vm::jit
