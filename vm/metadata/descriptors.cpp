#include "vm/metadata/descriptors.h"

#include <algorithm>

namespace tessera::vm {
namespace {

bool is_valid_binary_name(std::string_view name) {
  char previous = '/';
  for (char character : name) {
    if (character == '.' || character == ';' || character == '[' || (character == '/' && previous == '/')) return false;
    previous = character;
  }
  return previous != '/';
}

// The length of the field descriptor that `text` starts with, or 0 if there is none.
std::size_t measure_field_descriptor(std::string_view text) {
  std::size_t element_offset = text.find_first_not_of('[');
  if (element_offset > kMaxDimensions) return 0;
  if (text[element_offset] != 'L')
    return std::string_view("ZBCSIJFD").find(text[element_offset]) != text.npos ? element_offset + 1 : 0;
  std::size_t end = text.find(';', element_offset);
  return end != text.npos && is_valid_binary_name(text.substr(element_offset + 1, end - element_offset - 1)) ? end + 1
                                                                                                             : 0;
}

std::string replace_character(std::string_view text, char old_character, char new_character) {
  std::string result(text);
  std::replace(result.begin(), result.end(), old_character, new_character);
  return result;
}

}  // namespace

bool is_valid_class_name(std::string_view name) {
  return name.starts_with('[') ? is_valid_field_descriptor(name) : is_valid_binary_name(name);
}

bool is_valid_field_descriptor(std::string_view descriptor) {
  return !descriptor.empty() && measure_field_descriptor(descriptor) == descriptor.size();
}

bool is_valid_method_descriptor(std::string_view descriptor) {
  if (!descriptor.starts_with('(')) return false;
  descriptor.remove_prefix(1);
  while (std::size_t length = measure_field_descriptor(descriptor)) descriptor.remove_prefix(length);
  return descriptor == ")V" || (descriptor.starts_with(')') && is_valid_field_descriptor(descriptor.substr(1)));
}

std::string to_binary_name(std::string_view name) { return replace_character(name, '/', '.'); }
std::string to_internal_name(std::string_view name) { return replace_character(name, '.', '/'); }

std::string_view get_primitive_name(Type type) {
  constexpr std::string_view kNames[] = {"boolean", "byte", "char", "short", "int", "long", "float", "double", "void"};
  return kNames[std::string_view("ZBCSIJFDV").find(static_cast<char>(type))];
}

std::string format_type(std::string_view descriptor) {
  if (descriptor[0] == '[') return format_type(descriptor.substr(1)) + "[]";
  return descriptor[0] == 'L' ? to_binary_name(extract_class_name(descriptor))
                              : std::string(get_primitive_name(get_descriptor_type(descriptor)));
}

std::string format_parameters(std::string_view descriptor) {
  std::string text;
  for_each_parameter(descriptor, [&](std::string_view parameter) {
    if (!text.empty()) text += ", ";
    text += format_type(parameter);
  });
  return text;
}

std::string format_method(std::string_view class_name, std::string_view name, std::string_view descriptor) {
  std::string text = format_type(get_return_descriptor(descriptor)) + ' ';
  if (!class_name.empty()) text += to_binary_name(class_name) + '.';
  return text.append(name) + '(' + format_parameters(descriptor) + ')';
}

}  // namespace tessera::vm
