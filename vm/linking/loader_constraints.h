// Loader constraints (JVMS 5.3.4): two loaders whose classes share a type in a descriptor must resolve its name to the
// same class.
#pragma once

#include "vm/runtime/loader.h"

namespace tessera::vm {

// For the descriptor of a member that `referrer` resolves through `owner` (JVMS 5.4.3). These throw LinkageError.
void impose_field_constraints(Thread& thread, const Class& referrer, const Field& field);
void impose_method_constraints(Thread& thread, const Class& referrer, const Class& owner, const Method& method);

// For the methods that `type` overrides or implements (JVMS 5.4.2). Throws LinkageError.
void impose_dispatch_constraints(Thread& thread, const Class& type);

// Calls Loader::record_class, or throws LinkageError if a constraint binds the name of `type` to another class.
Class* record_constrained_class(Thread& thread, Loader& loader, Class* type);

void remove_loader_constraints(const Loader& loader);

}  // namespace tessera::vm
