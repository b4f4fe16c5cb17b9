// Building a class's vtable and itables: which methods override which (JVMS 5.4.5).
#pragma once

#include "vm/metadata/class.h"

namespace tessera::vm {

class Arena;

// Part of defining a class, whose supertypes have their tables already. Throws BadClassFile.
void build_dispatch_tables(Class& type, Arena& arena);

}  // namespace tessera::vm
