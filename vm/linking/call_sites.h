// Links `invokedynamic` and signature-polymorphic calls through upcalls to java.lang.invoke, which return an adapter.
#pragma once

#include "vm/metadata/call_adapter.h"
#include "vm/metadata/class.h"
#include "vm/threads/handles.h"

namespace tessera::vm {

// Runs the bootstrap method on every call: the caller caches the first result in its instruction.
const Adapter* link_dynamic_call(Thread& thread, Class* referrer, unsigned index);

// MethodHandle.invoke and invokeExact, the VarHandle accesses, and the five intrinsics.
bool is_signature_polymorphic(const Method& method);
// The intrinsic for the name and descriptor of `member`, or null if the name is not one of the five.
Method* get_or_create_handle_intrinsic(NameAndType member);
// For a reference to a signature-polymorphic method that is not an intrinsic.
const Adapter* link_handle_call(Thread& thread, Class* referrer, unsigned index);

Ref create_method_type(Thread& thread, Class* referrer, std::string_view descriptor);
Ref create_handle_constant(Thread& thread, Class* referrer, unsigned index);
Ref create_dynamic_constant(Thread& thread, Class* referrer, unsigned index);

}  // namespace tessera::vm
