#include "vm/config/runtime_state.h"

namespace tessera::vm {

Runtime& runtime = *new Runtime;

}  // namespace tessera::vm
