// The VM's implementation of gc::Host.
#pragma once

#include "gc/host/host.h"

namespace tessera::vm {

gc::Host& get_vm_host();

}  // namespace tessera::vm
