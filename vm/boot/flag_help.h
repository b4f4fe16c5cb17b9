// -XX:+PrintFlagHelp, whose text is also docs/flags.md.
#pragma once

namespace tessera::vm {

// If the flag is set, prints every flag with its default, range and meaning, and ends the process.
void print_flag_help_if_requested();

}  // namespace tessera::vm
