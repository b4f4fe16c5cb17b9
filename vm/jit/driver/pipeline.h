// The order of the compiler's passes.
#pragma once

#include "vm/jit/optimize/compilation.h"

namespace tessera::vm::jit {

// Fills in `compilation.code`, or throws Bailout.
void run_pipeline(Compilation& compilation);

}  // namespace tessera::vm::jit
