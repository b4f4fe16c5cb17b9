// The constants that `ldc` and bootstrap methods take.
#pragma once

#include "vm/metadata/class.h"

namespace tessera::vm {

// The root slot of a Class, String, MethodType, MethodHandle or Dynamic entry's object; a primitive Dynamic is boxed.
// The slot is valid as long as `referrer`. Once resolved, all but a Class entry are also returned by
// find_resolved_entry<Ref>.
const Ref* resolve_object_constant(Thread& thread, Class* referrer, unsigned index);

}  // namespace tessera::vm
