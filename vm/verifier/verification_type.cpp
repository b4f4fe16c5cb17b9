#include "vm/verifier/verification_type.h"

#include <format>

#include "vm/classfile/versions.h"
#include "vm/metadata/descriptors.h"
#include "vm/runtime/upcalls.h"

namespace tessera::vm::verifier {
namespace {

bool is_ref_array(const SlotType& type) { return type.is_array() && type.get_component_type() == Type::kRef; }

}  // namespace

SlotType SlotType::make_class_type(std::string_view class_name) {
  SlotType type(kObject);
  type.name_ = class_name;
  if (class_name[0] == '[') {
    type.dimension_count_ = class_name.find_first_not_of('[');
    type.has_primitive_element_ = class_name[type.dimension_count_] != 'L';
    type.name_ = extract_class_name(class_name.substr(type.dimension_count_));
  }
  return type;
}

SlotType SlotType::make_descriptor_type(std::string_view descriptor) {
  switch (get_descriptor_type(descriptor)) {
    case Type::kRef: return make_class_type(extract_class_name(descriptor));
    case Type::kLong: return kLong;
    case Type::kDouble: return kDouble;
    case Type::kFloat: return kFloat;
    default: return kInt;
  }
}

std::string SlotType::to_string() const {
  if (kind_ == kUninitialized) return std::format("uninitialized {}", bci_);
  if (kind_ == kObject) {
    bool has_class_element = is_array() && !has_primitive_element_;
    return std::format("'{}{}{}{}'", std::string(dimension_count_, '['), has_class_element ? "L" : "", name_,
                       has_class_element ? ";" : "");
  }
  constexpr const char* kNames[] = {
      "top", "integer", "float", "double", "long", "null", "uninitializedThis", "", "", "second half", "returnAddress"};
  return kNames[kind_];
}

// In a hidden class, a Class entry with its own name denotes that class, but a descriptor with that name does not.
SlotType Hierarchy::get_class_entry_type(unsigned index) const {
  std::string_view name = current_class_.pool.get_text(index);
  return current_class_.is_hidden && name == current_class_.pool.get_text(current_class_.this_index)
             ? get_current_type()
             : SlotType::make_class_type(name);
}

Class* Hierarchy::load_named_class(std::string_view class_name) const {
  return class_name == current_class_.name ? &current_class_ : load_class(thread_, *current_class_.loader, class_name);
}

// Any object is assignable to any interface: interface calls check the receiver at run time.
bool Hierarchy::can_widen(const SlotType& source, const SlotType& target) const {
  if (target.get_kind() == SlotType::kTop) return true;
  if (target.get_kind() != SlotType::kObject || !source.is_initialized_reference()) return false;
  if (source.get_kind() == SlotType::kNull || target.is_class(kObjectName)) return true;
  if (target.is_array())
    return is_ref_array(source) && is_ref_array(target) &&
           is_assignable(source.get_component(), target.get_component());
  if (source.is_array()) {
    if (target.is_class("java/lang/Cloneable") || target.is_class("java/io/Serializable")) return true;
    // HotSpot's type inference treats an array of primitives as assignable to any interface.
    return current_class_.major_version <= kJava6 && !is_ref_array(source) &&
           load_named_class(target.get_name())->is_interface();
  }
  const Class* target_class = load_named_class(target.get_name());
  return target_class->is_interface() || load_named_class(source.get_name())->is_subtype_of(target_class);
}

SlotType Hierarchy::merge_types(const SlotType& first, const SlotType& second) const {
  if (first == second) return first;
  if (!first.is_initialized_reference() || !second.is_initialized_reference()) return SlotType::kTop;
  if (first.get_kind() == SlotType::kNull) return second;
  if (second.get_kind() == SlotType::kNull) return first;
  if (is_ref_array(first) && is_ref_array(second))
    return merge_types(first.get_component(), second.get_component()).make_array_type();
  if (first.is_array() || second.is_array() || first.is_class(kObjectName) || second.is_class(kObjectName)) {
    return SlotType::make_class_type(kObjectName);
  }
  const Class* common_superclass = load_named_class(first.get_name());
  const Class* second_class = load_named_class(second.get_name());
  while (common_superclass->is_interface() || !second_class->is_subtype_of(common_superclass))
    common_superclass = common_superclass->super;
  return SlotType::make_class_type(common_superclass->name);
}

}  // namespace tessera::vm::verifier
