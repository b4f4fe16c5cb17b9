// Control transfer between handlers.
//
// Every call from one handler to another must compile to a jump, or the native stack would grow with each instruction.
// So each is marked musttail, and handlers hold no local whose address escapes: code that needs a Local, may throw or
// may reach a safepoint belongs in a SlowPath.
#pragma once

#include "vm/threads/thread.h"
#include "vm/translated_code/instruction.h"

namespace tessera::vm::handlers {

[[gnu::always_inline]] inline void dispatch_instruction(const Instruction* pc, Frame& frame, Thread& thread) {
  [[gnu::musttail]] return __atomic_load_n(&pc->handler, __ATOMIC_ACQUIRE)(pc, frame, thread);
}

// Returns the next pc. To throw, it leaves an exception pending and returns null, or throws JavaThrow.
using SlowPath = const Instruction* (*)(const Instruction* pc, Frame& frame, Thread& thread);

// Publishes the frame and its pc, runs the path, and returns null if an exception is pending.
const Instruction* run_slow_path(const Instruction* pc, Frame& frame, Thread& thread, SlowPath path);

// Throws the pending exception from the thread's top frame, which is `frame`.
void unwind_stack(const Instruction* pc, Frame& frame, Thread& thread);

template <SlowPath kPath>
[[gnu::noinline]] void enter_slow_path(const Instruction* pc, Frame& frame, Thread& thread) {
  const Instruction* next_pc = run_slow_path(pc, frame, thread, kPath);
  if (next_pc == nullptr) [[gnu::musttail]]
    return unwind_stack(pc, frame, thread);
  [[gnu::musttail]] return dispatch_instruction(next_pc, frame, thread);
}

inline const Instruction* raise_exception(Thread& thread, Ref throwable) {
  thread.pending_exception = throwable;
  return nullptr;
}

// Declared cold, so that the fast paths are laid out as the fall-through.
[[gnu::cold]] void throw_null_pointer(const Instruction* pc, Frame& frame, Thread& thread);
// Waits at a safepoint, then runs the instruction again.
[[gnu::cold]] void poll_and_retry(const Instruction* pc, Frame& frame, Thread& thread);

// Pops a frame that compiled code has finished, with its result or the pending exception.
void leave_compiled_code(Frame& frame, Thread& thread, Value result);

// Pops the frame. The caller's pc is at the call.
[[gnu::always_inline]] inline void return_to_caller(Frame& frame, Thread& thread, Value result) {
  Frame& caller = *frame.caller;
  const Instruction* call = caller.pc;
  caller[call->a] = result;
  [[gnu::musttail]] return dispatch_instruction(call->get_next<CallInstruction>(), caller, thread);
}

}  // namespace tessera::vm::handlers
