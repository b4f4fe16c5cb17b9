// Searches a class and its supertypes for a member (JVMS 5.4.3). Nothing here checks access or reaches a safepoint.
#pragma once

#include <vector>

#include "vm/metadata/class.h"

namespace tessera::vm {

// By name, in `owner` and its supertypes. Null if there is none.
Field* look_up_field(Class* owner, NameAndType member);
// A signature-polymorphic method matches only its declared descriptor.
Method* look_up_non_polymorphic_method(Class* owner, NameAndType signature);

// The methods of `type`'s superinterfaces with this signature that no subinterface's method overrides.
std::vector<Method*> find_maximally_specific_methods(const Class& type, NameAndType member);

}  // namespace tessera::vm
