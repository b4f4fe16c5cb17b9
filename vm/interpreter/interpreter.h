// The entry points of the interpreter. None of them throws: an exception is left pending on the thread.
#pragma once

#include "vm/metadata/class.h"
#include "vm/runtime/upcalls.h"
#include "vm/threads/frame.h"

namespace tessera::vm {

// run_method in two steps, with no safepoint between them: the caller fills in the slots of the frame, which is null if
// the stack is full, and an error is then pending.
Frame* push_frame(Thread& thread, Method* method);
Value run_pushed_frame(Thread& thread, Frame& frame) noexcept;

// A method stopped just before the bytecode at `bci`, which is neither a store to a local nor the branch that directly
// follows lcmp, fcmp or dcmp. Longs and doubles take two slots, and dead slots are zero.
struct FrameState {
  Method* method;
  int bci;
  std::span<const Value> locals;
  std::span<const Value> stack;
  Ref monitor_object;  // the object that a synchronized method locked on entry
};

// Rebuilds the frames, outermost first, above the thread's top frame, and runs them until the outermost one returns.
// All but the last are in the call at their bci, whose arguments have been popped from their stacks. The last one
// executes its bytecode or, if an exception is pending, throws it from there. No safepoint occurs before `states` is
// copied, and the thread's lock stack is unchanged. With `return_value`, the last frame is also in a call, which has
// just returned that value.
Value resume_in_interpreter(Thread& thread, std::span<const FrameState> states,
                            std::optional<Value> return_value = {}) noexcept;

}  // namespace tessera::vm
