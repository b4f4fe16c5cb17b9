// The ranges that an axis may list.
#pragma once

#include "experiments/support/text.h"

namespace tessera::lab {

// FIRST..LAST:STEP, where the step may be a factor such as *2, and the ends sizes or multiples such as 1.5x.
StringList expand_range(const std::string& range);

}  // namespace tessera::lab
