// Checks of the rows of LineNumberTable, LocalVariableTable and LocalVariableTypeTable (JVMS 4.7.12 to 4.7.14).

#include <algorithm>
#include <format>
#include <vector>

#include "vm/classfile/format_checks.h"
#include "vm/classfile/versions.h"

namespace tessera::vm {
namespace {

// The key that identifies a local variable in both tables.
struct Variable {
  std::uint16_t start_bci, length, name_index, slot;

  auto operator<=>(const Variable&) const = default;
};

// Returns the checked rows of all the method's attributes named `table_name`, sorted.
std::vector<Variable> read_variables(const Method& method, std::string_view table_name) {
  const ConstantPool& pool = method.holder->pool;
  const unsigned version = method.holder->major_version;
  const bool has_descriptors = table_name == "LocalVariableTable";
  std::vector<Variable> variables;
  method.code_attributes.for_each_attribute(pool, [&](std::string_view name, Bytes table) {
    if (name != table_name) return;
    ByteReader reader(table);
    unsigned remaining_count = reader.consume_u2();
    if (variables.empty()) variables.reserve(remaining_count);
    for (; remaining_count > 0; --remaining_count) {
      Variable variable{reader.consume_u2(), reader.consume_u2(), reader.consume_u2(), 0};
      unsigned type_index = reader.consume_u2();
      variable.slot = reader.consume_u2();
      if (variable.start_bci >= method.bytecode.size()) {
        throw BadClassFile{std::format("Invalid pc {} in {}", variable.start_bci, table_name)};
      }
      if (variable.length > method.bytecode.size() - variable.start_bci) {
        throw BadClassFile{std::format("Invalid length {} in {}", variable.length, table_name)};
      }
      expect_tag(pool, variable.name_index, Tag::kUtf8);
      expect_tag(pool, type_index, Tag::kUtf8);
      NameAndType signature{pool.get_utf8(variable.name_index), pool.get_utf8(type_index)};
      has_descriptors ? check_field_signature(signature, version) : check_field_name(signature.name, version);
      if (variable.slot + (has_descriptors ? get_type_slot_count(get_descriptor_type(signature.descriptor)) : 1) >
          method.max_locals) {
        throw BadClassFile{std::format("Invalid index {} in {}", variable.slot, table_name)};
      }
      variables.push_back(variable);
    }
  });
  std::ranges::sort(variables);
  if (auto duplicate = std::ranges::adjacent_find(variables); duplicate != variables.end() && version >= kJava5) {
    throw BadClassFile{
        std::format("Duplicated {} attribute entry '{}'", table_name, pool.get_utf8(duplicate->name_index))};
  }
  return variables;
}

}  // namespace

void check_debug_tables(const Method& method) {
  const ConstantPool& pool = method.holder->pool;
  method.code_attributes.for_each_attribute(pool, [&](std::string_view name, Bytes table) {
    if (name != "LineNumberTable") return;
    for (std::size_t offset = 2; offset < table.size(); offset += 4) {
      if (read_u2(&table[offset]) >= method.bytecode.size()) throw BadClassFile{"Invalid pc in LineNumberTable"};
    }
  });
  std::vector<Variable> variables = read_variables(method, "LocalVariableTable");
  if (method.holder->major_version < kJava5) return;
  for (const Variable& generic_variable : read_variables(method, "LocalVariableTypeTable")) {
    if (!variables.empty() && !std::ranges::binary_search(variables, generic_variable)) {
      throw BadClassFile{
          std::format("LVTT entry for '{}' does not match any LVT entry", pool.get_utf8(generic_variable.name_index))};
    }
  }
}

}  // namespace tessera::vm
