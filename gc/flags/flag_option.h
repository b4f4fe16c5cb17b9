// Reads one -XX option: sets a declared flag, or records a flag that only HotSpot has.
#pragma once

#include <string_view>

namespace tessera::gc {

// Throws FlagError, except for the errors that IgnoreUnrecognizedVMOptions suppresses.
void parse_flag_option(std::string_view option, std::string_view source);

// After the last option, because IgnoreUnrecognizedVMOptions and PrintWarnings apply from any position: throws the
// first deferred error, and warns once of each HotSpot flag that has no effect.
void finish_flag_options();

void reset_flag_options();

}  // namespace tessera::gc
