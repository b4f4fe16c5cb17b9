// Loads a new class's supertypes, and derives what it inherits.
#pragma once

#include "vm/classfile/class_parser.h"

namespace tessera::vm {

// Loads the superclass and interfaces, and checks that the class may extend them (JVMS 5.3.5).
void load_supertypes(Thread& thread, const ParsedClass& parsed, Arena& arena);

// Derives the display, the dispatch tables and the inherited properties from `super` and `interfaces`. Throws
// BadClassFile.
void inherit_from_supertypes(Class& type, Arena& arena);

}  // namespace tessera::vm
