// Checks of names and descriptors (JVMS 4.2, 4.3). Before Java 5, names were restricted to Java identifiers.

#include <algorithm>
#include <format>

#include "vm/classfile/format_checks.h"
#include "vm/classfile/versions.h"
#include "vm/metadata/descriptors.h"

namespace tessera::vm {
namespace {

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

// Whether `name`, which is not empty, consists of identifiers joined by slashes. Every non-ASCII character counts as a
// letter.
bool has_identifier_syntax(std::string_view name) {
  return !is_digit(name[0]) && std::ranges::all_of(name, [](char byte) {
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || is_digit(byte) || byte == '_' ||
           byte == '$' || byte == '/' || (byte & 0x80) != 0;
  });
}

// Whether the class name in a well-formed field descriptor or "V", if it has one, is legal in this version.
bool has_legal_element_name(std::string_view descriptor, unsigned version) {
  if (version >= kJava5 || !descriptor.ends_with(';')) return true;
  return has_identifier_syntax(extract_class_name(descriptor.substr(descriptor.find('L'))));
}

bool is_unqualified_name(std::string_view name, unsigned version) {
  auto is_separator = [](char byte) { return byte == '.' || byte == ';' || byte == '[' || byte == '/'; };
  return !name.empty() && std::ranges::none_of(name, is_separator) &&
         (version >= kJava5 || has_identifier_syntax(name));
}

}  // namespace

void check_class_name(std::string_view name, unsigned major_version) {
  bool is_legal =
      is_valid_class_name(name) && (name.starts_with('[') ? has_legal_element_name(name, major_version)
                                                          : major_version >= kJava5 || has_identifier_syntax(name));
  if (!is_legal) throw BadClassFile{std::format("Illegal class name \"{}\"", name)};
}

void check_field_name(std::string_view name, unsigned major_version) {
  if (!is_unqualified_name(name, major_version)) throw BadClassFile{std::format("Illegal field name \"{}\"", name)};
}

void check_field_signature(NameAndType field, unsigned major_version) {
  check_field_name(field.name, major_version);
  if (!is_valid_field_descriptor(field.descriptor) || !has_legal_element_name(field.descriptor, major_version)) {
    throw BadClassFile{std::format("Field \"{}\" has illegal signature \"{}\"", field.name, field.descriptor)};
  }
}

void check_method_signature(NameAndType method, unsigned major_version) {
  auto is_bracket = [](char byte) { return byte == '<' || byte == '>'; };
  bool is_legal = method.name == "<init>" || method.name == "<clinit>" ||
                  (is_unqualified_name(method.name, major_version) && std::ranges::none_of(method.name, is_bracket));
  if (!is_legal) throw BadClassFile{std::format("Illegal method name \"{}\"", method.name)};
  check_method_descriptor(method, major_version);
}

void check_method_descriptor(NameAndType method, unsigned major_version) {
  auto [name, descriptor] = method;
  bool is_legal = is_valid_method_descriptor(descriptor) && (!name.starts_with('<') || descriptor.ends_with(")V")) &&
                  (name != "<clinit>" || major_version < kJava7 || descriptor == "()V");
  if (is_legal && major_version < kJava5) {
    auto check_type = [&](std::string_view type) { is_legal &= has_legal_element_name(type, major_version); };
    check_type(for_each_parameter(descriptor, check_type));
  }
  if (!is_legal) throw BadClassFile{std::format("Method \"{}\" has illegal signature \"{}\"", name, descriptor)};
}

}  // namespace tessera::vm
