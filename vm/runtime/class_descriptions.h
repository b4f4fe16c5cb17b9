// How error messages name the module and the class loader of a class.
#pragma once

#include <string>
#include <string_view>

#include "vm/metadata/class.h"

namespace tessera::vm {

// "class", "abstract class" or "interface"
std::string_view describe_kind(const Class& type);

// "java.lang.String is in module java.base of loader 'bootstrap'"
std::string describe_origin(const Class& type);
std::string describe_origins(const Class& first, const Class& second);

// The same, with the parent of a user-defined loader.
std::string describe_origin_with_parent(const Class& type);

}  // namespace tessera::vm
