// The compilation policy: what is compiled, when, and on which thread. runtime/compiler_upcalls.h has the
// interpreter's interface to it.
#pragma once

#include "vm/metadata/class.h"

namespace tessera::vm::jit {

// In a pause, before these classes are freed.
void remove_requests(std::span<Class* const> classes);

}  // namespace tessera::vm::jit
