// Bytecode verification (JVMS 4.10).
#pragma once

#include "vm/metadata/class.h"

namespace tessera::vm {

// Checks every method of a class whose supertypes are linked. May load classes. Throws VerifyError or ClassFormatError.
// The translator and the JIT rely on what it proves, the static constraints on operands and indices included.
void verify_class(Thread& thread, Class* type);

}  // namespace tessera::vm
