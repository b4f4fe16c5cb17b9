// Linking (JVMS 5.4) and initialization (JVMS 5.5), each performed once per class, even under concurrent requests.
#pragma once

#include "vm/metadata/class.h"
#include "vm/runtime/upcalls.h"

namespace tessera::vm {

// Verifies the class and its supertypes, and imposes the loader constraints of their overriding methods.
void link_class(Thread& thread, Class* type);

}  // namespace tessera::vm
