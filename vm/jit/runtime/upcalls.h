// The calls from compiled code's runtime into the compilation policy. driver/policy.cpp defines them.
#pragma once

#include "vm/jit/code/compiled_code.h"

namespace tessera::vm::jit {

// Compiled code is about to deoptimize at `site`. Reaches no safepoint.
void record_trap(CompiledCode& code, const Site& site, DeoptReason reason);

// For -XX:+DeoptimizeRandom: the compiler's thread will soon invalidate some code.
void request_random_invalidation();

}  // namespace tessera::vm::jit
