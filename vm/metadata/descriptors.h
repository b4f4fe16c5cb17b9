// Class names and descriptors. All text from class files is modified UTF-8.
#pragma once

#include <string>
#include <string_view>

#include "vm/metadata/types.h"

namespace tessera::vm {

inline constexpr unsigned kMaxDimensions = 255;

// The first field descriptor in `text`, which is well formed.
constexpr std::string_view get_first_descriptor(std::string_view text) {
  std::size_t element_offset = text.find_first_not_of('[');
  return text.substr(0, (text[element_offset] == 'L' ? text.find(';', element_offset) : element_offset) + 1);
}

// Calls `visit` with each parameter descriptor and returns the return descriptor.
template <class Visit>
constexpr std::string_view for_each_parameter(std::string_view method_descriptor, Visit visit) {
  std::string_view remaining_text = method_descriptor.substr(1);
  while (remaining_text[0] != ')') {
    std::string_view parameter = get_first_descriptor(remaining_text);
    visit(parameter);
    remaining_text.remove_prefix(parameter.size());
  }
  return remaining_text.substr(1);
}

constexpr std::string_view get_return_descriptor(std::string_view method_descriptor) {
  return for_each_parameter(method_descriptor, [](std::string_view) {});
}

// Excludes the receiver.
constexpr unsigned count_parameter_slots(std::string_view method_descriptor) {
  unsigned total_slot_count = 0;
  for_each_parameter(method_descriptor, [&](std::string_view parameter) {
    total_slot_count += get_type_slot_count(get_descriptor_type(parameter));
  });
  return total_slot_count;
}

// Maps "Ljava/lang/String;" to "java/lang/String". An array's descriptor is also its class name.
constexpr std::string_view extract_class_name(std::string_view descriptor) {
  return descriptor[0] == 'L' ? descriptor.substr(1, descriptor.size() - 2) : descriptor;
}

constexpr std::string_view extract_package_name(std::string_view class_name) {
  std::size_t slash_offset = class_name.rfind('/');
  return class_name.substr(0, slash_offset == std::string_view::npos ? 0 : slash_offset);
}

bool is_valid_class_name(std::string_view name);  // or array descriptor
bool is_valid_field_descriptor(std::string_view descriptor);
bool is_valid_method_descriptor(std::string_view descriptor);

std::string to_binary_name(std::string_view name);
std::string to_internal_name(std::string_view name);
std::string_view get_primitive_name(Type type);              // "int"
std::string format_type(std::string_view descriptor);        // "java.lang.String[]"
std::string format_parameters(std::string_view descriptor);  // "int, java.lang.String"
// "void java.lang.Object.wait(long)"
std::string format_method(std::string_view class_name, std::string_view name, std::string_view descriptor);

}  // namespace tessera::vm
