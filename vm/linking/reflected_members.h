// Conversions between the VM's methods and fields and their java.lang.reflect objects.
#pragma once

#include "vm/metadata/class.h"
#include "vm/threads/handles.h"

namespace tessera::vm {

// From a Method, Constructor or Field. These reach no safepoint.
Method* get_reflected_method(Ref executable);
Field* get_reflected_field(Ref field);

// The Class[] of a Method or Constructor. Reaches no safepoint.
Ref get_reflected_parameter_types(Ref executable);

Ref new_reflected_method(Thread& thread, Method* method);  // a Constructor for <init>
Ref new_reflected_field(Thread& thread, Field* field);

}  // namespace tessera::vm
