// Reads the VM's options into the flags and the Settings. Everything here throws gc::FlagError.
#pragma once

#include <span>

#include "vm/config/runtime_state.h"

namespace tessera::vm {

// With JAVA_TOOL_OPTIONS before the command line's, and _JAVA_OPTIONS after.
Settings read_options(std::span<const std::string> command_line);

// Splits at white space, except within quotes, which it removes. `source` appears in the error for an unmatched quote.
std::vector<std::string> split_options(std::string_view text, std::string_view source);

// Once the flags are final: adds the system properties that describe the VM.
void add_vm_properties(Settings& settings);

}  // namespace tessera::vm
