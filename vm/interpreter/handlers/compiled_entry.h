// The transition from the interpreter to compiled code.
#pragma once

#include "vm/translated_code/instruction.h"

namespace tessera::vm {

// The `entry` that transfers control to the method's compiled code.
const Instruction* get_compiled_entry_stub();

}  // namespace tessera::vm
