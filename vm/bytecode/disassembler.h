// Formats an instruction as `javap -c` does.
#pragma once

#include <string>

#include "vm/bytecode/bytecode.h"
#include "vm/metadata/class.h"

namespace tessera::vm {

// Returns one line, without the bci. A switch's cases follow its mnemonic.
std::string disassemble_bytecode(const Class& holder, const Bytecode& bytecode);

// Applies Java's escape sequences for quotes, backslashes, tabs and line terminators.
std::string escape_text(std::string_view text);

}  // namespace tessera::vm
