// Compiled frames, on the native stack. One entry Frame on the Java stack represents each contiguous sequence of them.
#pragma once

#include "vm/jit/code/code_cache.h"
#include "vm/jit/code/compiled_code.h"
#include "vm/jit/runtime/entries.h"
#include "vm/support/function_ref.h"
#include "vm/threads/thread.h"
#include "vm/translated_code/code.h"

namespace tessera::vm::jit {

// A frame that is waiting for a call to return.
struct CompiledFrame {
  ReturnAddress* top;     // the return address, just below its words
  SavedRegisters* saved;  // only the newest frame can have values in registers

  // Null past the oldest frame of the sequence.
  CompiledCode* find_code() const { return top != nullptr ? get_code_cache().find_code(*top) : nullptr; }
  std::uint64_t* get_words() const { return reinterpret_cast<std::uint64_t*>(top + 1); }
  CompiledFrame get_caller(const CompiledCode& code) const {
    return {top + 1 + code.frame_bytes / sizeof(*top), nullptr};
  }
};

// The slots of the entry Frame hold the newest CompiledFrame, during a runtime call, and then this.
inline constexpr unsigned kEntryStackSlot = 2;  // the entry stub's stack pointer

inline CompiledFrame& get_newest_compiled_frame(Frame& entry_frame) {
  return *reinterpret_cast<CompiledFrame*>(entry_frame.get_slots());
}

// Makes `frame` an entry frame, and runs `code` with at least kArgumentRegisterCount arguments.
Value enter_compiled_code(Thread& thread, Frame& frame, const void* code, std::span<const std::uint64_t> arguments);

// The thread is the caller's own, stopped, or the target of a handshake.
void for_each_compiled_frame(Thread& thread, FunctionRef<void(const CompiledFrame&, CompiledCode&)> visit);

// Replaces the newest compiled frame of the thread by interpreted ones, and runs them until the outermost returns.
// A pending exception is thrown in the innermost.
Value deoptimize_top_frame(Thread& thread);

// Converts an interpreter value to its register representation.
inline std::uint64_t to_register_bits(Value value, Type type) {
  return is_wide(type) ? value.get_as<std::uint64_t>() : value.get_as<std::uint32_t>();
}

}  // namespace tessera::vm::jit
