// The flags that HotSpotDiagnosticMXBean may change while the program runs.
#pragma once

#include <string>

#include "gc/flags/flag.h"

namespace tessera::vm {

// The only safe way to read such a flag.
std::string read_writable_flag(const gc::FlagBase& flag);

}  // namespace tessera::vm
