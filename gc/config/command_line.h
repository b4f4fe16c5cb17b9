// The options that set flags and configure the log.
#pragma once

#include <string_view>

#include "gc/flags/flag.h"

namespace tessera::gc {

// Takes -XX:..., -Xms, -Xmx, -Xmn, -Xminf, -Xmaxf, -Xlog..., -Xloggc: and -verbose:gc; false for any other option.
// `source` is kCommandLine, the name of an environment variable, or FILE:LINE. Throws FlagError.
bool parse_option(std::string_view option, std::string_view source);

// Heap::create_heap calls this first. It throws for an unknown -XX option, which waits until now because
// IgnoreUnrecognizedVMOptions works from any position, and opens the logs. PrintFlagsInitial prints and exits here.
void finish_options();

// Back to the defaults, with no log.
void reset_options();

}  // namespace tessera::gc
