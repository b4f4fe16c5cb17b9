// The format checks of JVMS 4.8, on a class whose structure the parser has read and whose attribute tables are
// complete. Where HotSpot 17 deviates from the JVMS, these checks follow HotSpot. Each check throws BadClassFile.
#pragma once

#include <span>
#include <string_view>

#include "vm/metadata/class.h"

namespace tessera::vm {

void check_class_name(std::string_view name, unsigned major_version);  // or array descriptor
void check_field_name(std::string_view name, unsigned major_version);
// Checks both the name and the descriptor.
void check_field_signature(NameAndType field, unsigned major_version);
void check_method_signature(NameAndType method, unsigned major_version);
// The name may be empty.
void check_method_descriptor(NameAndType method, unsigned major_version);

void check_constant_pool(const ConstantPool& pool, unsigned major_version);
void expect_tag(const ConstantPool& pool, unsigned index, Tag tag);

// `field_attributes` has an element for each declared field.
void check_attributes(const Class& type, std::span<const Attributes> field_attributes);
// A part of check_attributes: the rows of the line number and local variable tables, whose layout has been checked.
void check_debug_tables(const Method& method);

void check_not_module(AccessFlags flags, unsigned major_version);
// Must be called after check_attributes.
void check_declarations(const Class& type);

// Whether InnerClasses describes a class twice, or nests one in itself. The attribute is then ignored.
bool has_ambiguous_nesting(const Class& type);

}  // namespace tessera::vm
