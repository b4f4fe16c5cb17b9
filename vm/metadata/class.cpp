#include "vm/metadata/class.h"

#include <algorithm>
#include <cstddef>
#include <memory>

#include "vm/metadata/arena.h"
#include "vm/metadata/descriptors.h"
#include "vm/metadata/line_table.h"

namespace tessera::vm {

bool Class::is_secondary_subtype_of(const Class* other) const {
  if (this == other) return true;
  if (other->is_interface()) return std::ranges::find(itables, other, &Itable::interface) != itables.end();
  if (other->is_array()) return is_array() && component->is_subtype_of(other->component);
  const Class* ancestor = super;
  while (ancestor != nullptr && ancestor != other) ancestor = ancestor->super;
  return ancestor != nullptr;
}

Method* Class::find_method(std::string_view method_name, std::string_view method_descriptor) const {
  std::uint32_t hash = hash_signature(hash_text(method_name), method_descriptor);
  for (Method& method : methods) {
    if (method.signature_hash == hash && method.name == method_name && method.descriptor == method_descriptor)
      return &method;
  }
  return nullptr;
}

Field* Class::find_field(std::string_view field_name, std::string_view field_descriptor) const {
  for (Field& field : fields) {
    if (field.name == field_name && (field_descriptor.empty() || field.descriptor == field_descriptor)) return &field;
  }
  return nullptr;
}

const Class* Class::get_element_class() const { return is_array() ? component->get_element_class() : this; }

std::string_view Class::get_package() const { return extract_package_name(get_element_class()->name); }

bool Class::is_in_package_of(const Class& other) const {
  return loader == other.loader && get_package() == other.get_package();
}

std::string_view Class::get_source_file() const {
  std::optional<Bytes> contents = find_attribute("SourceFile");
  return contents ? pool.get_utf8(read_u2(contents->data())) : "";
}

std::string Class::get_java_name() const {
  std::string text = to_binary_name(name);
  if (get_element_class()->is_hidden) text[text.rfind('+')] = '/';
  return text;
}

std::string Class::get_descriptor() const {
  if (is_primitive()) return {static_cast<char>(type)};
  return is_array() ? std::string(name) : 'L' + std::string(name) + ';';
}

std::span<Field> allocate_fields(Arena& arena, Class& holder, std::size_t field_count) {
  static_assert(offsetof(Field, holder) == 0);
  TESSERA_ASSERT(field_count <= UINT16_MAX + 1);
  if (field_count == 0) return {};
  auto* header = static_cast<Class**>(arena.allocate_bytes(sizeof(void*) + field_count * sizeof(Field)));
  *header = &holder;
  std::span fields(reinterpret_cast<Field*>(header + 1), field_count);
  std::uninitialized_value_construct(fields.begin(), fields.end());
  for (std::size_t index = 0; index < field_count; ++index) fields[index].holder.field_index = index;
  return fields;
}

Attributes get_attributes(const Field& field) {
  unsigned index = field.holder.field_index;
  const Class& holder = *field.holder;
  return holder.field_attributes != nullptr && index < holder.declared_field_count ? holder.field_attributes[index]
                                                                                   : Attributes{};
}

bool is_trusted_final(const Field& field) {
  return field.flags.is_final() && (field.flags.is_static() || field.holder->is_record || field.holder->is_hidden);
}

bool is_referent(const Field& field) {
  return field.name == "referent" && field.holder->name == "java/lang/ref/Reference";
}

int Method::find_line_number(int bci) const {
  if (flags.is_native()) return -2;
  if (bytecode.empty()) return -1;
  int line = -1;
  int nearest_bci = -1;
  for_each_line_row(bytecode.end(), [&](LineRow row) {
    if (row.start_bci > bci || row.start_bci < nearest_bci || nearest_bci == bci) return;
    nearest_bci = row.start_bci;
    line = row.line;
  });
  return line;
}

std::string Method::format_name() const { return format_method(holder->name, name, descriptor); }

}  // namespace tessera::vm
