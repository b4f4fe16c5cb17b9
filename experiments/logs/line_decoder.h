// Restores the lines that a VM wrote from what a log collector, a terminal or a log search made of them.
#pragma once

#include "experiments/support/archives.h"

namespace tessera::lab {

// Streams `source` to `visit` without ANSI escapes, Docker's JSON wrapping and known line prefixes, oldest line first.
// Only a file in reverse order is held in memory. Returns the result of `source`.
bool decode_lines(const LineSource& source, const LineVisitor& visit);

}  // namespace tessera::lab
