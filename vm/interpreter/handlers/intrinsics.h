// Calls that the interpreter executes inline, without a frame. An intrinsic handles only the common case and otherwise
// falls back to the call, so exceptions and stack traces come from the method itself.
//
// With the JIT enabled, only methods whose profile it does not need have an intrinsic, because an intrinsic bypasses
// the callee's profiling.
#pragma once

#include "vm/translated_code/instruction.h"

namespace tessera::vm::handlers {

// For a statically bound `call`: the intrinsic handler of its `method`, or null.
Handler select_bound_call_intrinsic(CallInstruction& call);

// For a `call` whose inline cache has just been filled: the intrinsic handler for the cached receiver class, or null.
Handler select_cached_call_intrinsic(CallInstruction& call);

// The intrinsic handler of a small, hot class library method, or null.
Handler find_library_intrinsic(const Method& method);

// The fallback of an intrinsic: performs the call.
void execute_fallback_call(const Instruction* pc, Frame& frame, Thread& thread);

}  // namespace tessera::vm::handlers
