// Access control (JVMS 5.4.4).
#pragma once

#include <string>
#include <string_view>

#include "vm/metadata/class.h"

namespace tessera::vm {

// These throw IllegalAccessError. A member is named through `owner`, which declares or inherits it.
void check_class_access(Thread& thread, const Class& accessor, const Class& target);
void check_supertype_access(Thread& thread, const Class& type, const Class& supertype);
void check_field_access(Thread& thread, Class& accessor, const Class& owner, const Field& field);
void check_method_access(Thread& thread, Class& accessor, const Class& owner, const Method& method);

// Returns `type` itself if its NestHost attribute is missing or invalid.
Class* resolve_nest_host(Thread& thread, Class* type);

// Whether the attribute `attribute_name`, a table of classes such as NestMembers, contains the class `name`.
bool is_class_listed(const Class& type, std::string_view attribute_name, std::string_view name);

}  // namespace tessera::vm
