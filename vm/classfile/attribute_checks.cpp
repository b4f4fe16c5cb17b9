// Checks of the predefined attributes, so that their readers need none (JVMS 4.7).

#include <algorithm>
#include <format>
#include <optional>
#include <vector>

#include "vm/classfile/attribute_rules.h"
#include "vm/classfile/format_checks.h"
#include "vm/classfile/versions.h"

namespace tessera::vm {
namespace {

void check_row(const ConstantPool& pool, ByteReader& reader, std::string_view row_format) {
  for (char item : row_format) {
    unsigned index = reader.consume_u2();
    if (item == '.' || (item >= 'a' && index == 0)) continue;
    expect_tag(pool, index,
               item == 'C' || item == 'c'   ? Tag::kClass
               : item == 'U' || item == 'u' ? Tag::kUtf8
                                            : Tag::kNameAndType);
  }
}

void check_attribute_table(const Class& type, Attributes attributes, AttributeLocation location);

void check_record(const Class& type, ByteReader& reader) {
  const ConstantPool& pool = type.pool;
  for (unsigned component_count = reader.consume_u2(); component_count > 0; --component_count) {
    const std::uint8_t* component = reader.get_remaining_bytes().data();
    check_row(pool, reader, "UU");
    check_field_signature({pool.get_utf8(read_u2(component)), pool.get_utf8(read_u2(component + 2))},
                          type.major_version);
    Attributes attributes{reader.get_remaining_bytes().data()};
    for (unsigned attribute_count = reader.consume_u2(); attribute_count > 0; --attribute_count) {
      check_row(pool, reader, "U");
      reader.read_bytes(reader.consume_u4());
    }
    check_attribute_table(type, attributes, kOnComponent);
  }
}

void check_bootstrap_methods(const ConstantPool& pool, ByteReader& reader) {
  for (unsigned method_count = reader.consume_u2(); method_count > 0; --method_count) {
    expect_tag(pool, reader.consume_u2(), Tag::kMethodHandle);
    for (unsigned argument_count = reader.consume_u2(); argument_count > 0; --argument_count) {
      unsigned index = reader.consume_u2();
      Tag tag = pool.get_tag(index);
      if (!(tag >= Tag::kInteger && tag <= Tag::kString) && !(tag >= Tag::kMethodHandle && tag <= Tag::kDynamic)) {
        throw BadClassFile{std::format("Bootstrap argument_index {} has bad constant type", index)};
      }
    }
  }
}

void check_contents(const Class& type, const AttributeRule& rule, Bytes contents) {
  ByteReader reader(contents);
  bool has_valid_length = true;
  if (rule.layout != AttributeRule::kOpaque) {
    std::size_t row_count = rule.layout == AttributeRule::kOneRow        ? 1
                            : rule.layout == AttributeRule::kCountedRows ? reader.consume_u2()
                                                                         : reader.consume_u1();
    std::size_t expected_length = row_count * 2 * rule.row_format.size();
    bool allows_padding = type.major_version < kJava5 && rule.name == "InnerClasses";
    has_valid_length = allows_padding ? reader.get_remaining_bytes().size() >= expected_length
                                      : reader.get_remaining_bytes().size() == expected_length;
    for (; has_valid_length && row_count > 0; --row_count) check_row(type.pool, reader, rule.row_format);
  } else if (rule.name == "Record") {
    check_record(type, reader);
    has_valid_length = reader.is_at_end();
  } else if (rule.name == "BootstrapMethods") {
    check_bootstrap_methods(type.pool, reader);
    has_valid_length = reader.is_at_end();
  }
  if (!has_valid_length) throw BadClassFile{std::format("Wrong {} attribute length {}", rule.name, contents.size())};
}

void check_attribute_table(const Class& type, Attributes attributes, AttributeLocation location) {
  std::vector<const AttributeRule*> unique_rules;
  attributes.for_each_attribute(type.pool, [&](std::string_view name, Bytes contents) {
    const AttributeRule* rule = find_attribute_rule(name, location, type.major_version);
    if (rule == nullptr) return;
    if ((rule->properties & AttributeRule::kUnique) != 0) {
      if (std::ranges::contains(unique_rules, rule)) throw BadClassFile{std::format("Multiple '{}' attributes", name)};
      unique_rules.push_back(rule);
    }
    check_contents(type, *rule, contents);
  });
}

void check_constant_value(const Field& field) {
  Tag expected_tag = field.descriptor == "Ljava/lang/String;" ? Tag::kString
                     : field.type == Type::kRef               ? Tag::kNone
                     : field.type == Type::kLong              ? Tag::kLong
                     : field.type == Type::kDouble            ? Tag::kDouble
                     : field.type == Type::kFloat             ? Tag::kFloat
                                                              : Tag::kInteger;
  if (expected_tag == Tag::kNone || field.holder->pool.get_tag(field.constant_value_index) != expected_tag) {
    throw BadClassFile{std::format("Inconsistent constant value type for field {}", field.name)};
  }
}

// The rules that relate a class's attribute to another, to the class's flags or to its constant pool.
void check_class_attribute_relations(const Class& type) {
  if (type.major_version >= kJava11 && type.find_attribute("NestHost") && type.find_attribute("NestMembers")) {
    throw BadClassFile{"Conflicting NestHost and NestMembers attributes"};
  }
  if (type.major_version >= kJava17 && type.flags.is_final() && type.find_attribute("PermittedSubclasses")) {
    throw BadClassFile{"PermittedSubclasses attribute in final class"};
  }
  if (type.major_version < kJava7) return;
  const ConstantPool& pool = type.pool;
  std::optional<Bytes> bootstrap_methods = type.find_attribute("BootstrapMethods");
  unsigned bootstrap_method_count = bootstrap_methods ? read_u2(bootstrap_methods->data()) : 0;
  for (unsigned index = 1; index < pool.size(); ++index) {
    if ((pool.get_tag(index) == Tag::kDynamic || pool.get_tag(index) == Tag::kInvokeDynamic) &&
        pool.get_first_operand(index) >= bootstrap_method_count) {
      throw BadClassFile{std::format("Missing BootstrapMethods entry for constant pool index {}", index)};
    }
  }
}

}  // namespace

void check_attributes(const Class& type, std::span<const Attributes> field_attributes) {
  for (std::size_t index = 0; index < field_attributes.size(); ++index) {
    const Field& field = type.fields[index];
    bool is_static = field.flags.is_static();
    check_attribute_table(type, field_attributes[index], is_static ? kOnStaticField : kOnField);
    if (is_static && field_attributes[index].find_attribute(type.pool, "ConstantValue")) check_constant_value(field);
  }
  for (const Method& method : type.methods) {
    check_attribute_table(type, method.attributes, kOnMethod);
    check_attribute_table(type, method.code_attributes, kOnCode);
    check_debug_tables(method);
  }
  check_attribute_table(type, type.attributes, kOnClass);
  check_class_attribute_relations(type);
}

}  // namespace tessera::vm
