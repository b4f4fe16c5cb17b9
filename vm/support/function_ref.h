#pragma once

#include "base/function_ref.h"

namespace tessera::vm {

using base::FunctionRef;

}  // namespace tessera::vm
