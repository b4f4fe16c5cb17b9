// The interned strings. The table is weak: a string that is otherwise unreachable is collected.
#pragma once

#include <string_view>

#include "vm/threads/handles.h"

namespace tessera::vm {

Ref intern_java_string(Thread& thread, Ref string);
Ref intern_java_string(Thread& thread, std::string_view modified_utf8);

}  // namespace tessera::vm
