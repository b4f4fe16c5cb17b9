// The java.lang.Class object of each class. The class's static fields are stored at its end.
#pragma once

#include "vm/runtime/well_known.h"

namespace tessera::vm {

inline constinit KnownField<Ref> mirror_protection_domain{class_class, "vmProtectionDomain"};
inline constinit KnownField<Ref> mirror_signers{class_class, "vmSigners"};

// Assigns the offsets of the static fields, and returns a mirror with space for them.
Ref create_mirror(Thread& thread, Class& type, Handle protection_domain, Handle class_data);

// Sets the static fields that have a ConstantValue attribute.
void initialize_constant_statics(Thread& thread, Class& type);

}  // namespace tessera::vm
