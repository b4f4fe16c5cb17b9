// Checks of the declarations of a class, its members and its inner classes (JVMS 4.1, 4.5, 4.6, 4.7.6).

#include <algorithm>
#include <bit>
#include <format>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "vm/classfile/format_checks.h"
#include "vm/classfile/versions.h"

namespace tessera::vm {
namespace {

using Flags = AccessFlags;

bool has_one_visibility(AccessFlags flags) {
  return std::popcount<unsigned>(flags.bits & (Flags::kPublic | Flags::kPrivate | Flags::kProtected)) <= 1;
}

bool are_legal_class_modifiers(AccessFlags flags, unsigned version) {
  if (flags.is_abstract() && flags.is_final()) return false;
  if (version < kJava5) return true;
  if (!flags.has_any_flag(Flags::kInterface)) return !flags.has_any_flag(Flags::kAnnotation);
  return flags.is_abstract() && !flags.has_any_flag(Flags::kSuper | Flags::kEnum);
}

bool has_legal_modifiers(const Field& field) {
  AccessFlags flags = field.flags;
  if (!has_one_visibility(flags) || (flags.is_final() && flags.is_volatile())) return false;
  return !field.holder->is_interface() ||
         (flags.is_public() && flags.is_static() && flags.is_final() && !flags.has_any_flag(Flags::kTransient) &&
          (!flags.has_any_flag(Flags::kEnum) || field.holder->major_version < kJava5));
}

bool has_legal_modifiers(const Method& method) {
  AccessFlags flags = method.flags;
  unsigned version = method.holder->major_version;
  if (method.is_class_initializer()) return flags.is_static();
  if (method.holder->is_interface() && version < kJava5) {
    return !method.is_constructor() && flags.is_public() && flags.is_abstract() &&
           !flags.has_any_flag(Flags::kStatic | Flags::kFinal | Flags::kNative);
  }
  if (!has_one_visibility(flags)) return false;
  if (flags.is_abstract()) {
    if (flags.has_any_flag(Flags::kPrivate | Flags::kStatic | Flags::kFinal | Flags::kNative)) return false;
    if (flags.is_synchronized() && version >= kJava5) return false;
    if (flags.has_any_flag(Flags::kStrict) && version >= kJava5 && version < kJava17) return false;
  }
  if (method.holder->is_interface()) {
    if (method.is_constructor()) return false;
    if (version < kJava8) return flags.is_public() && flags.is_abstract();
    return flags.has_any_flag(Flags::kPublic | Flags::kPrivate) &&
           !flags.has_any_flag(Flags::kFinal | Flags::kSynchronized | Flags::kNative);
  }
  if (method.is_constructor() && flags.has_any_flag(Flags::kBridge) && version >= kJava5) return false;
  return !method.is_constructor() ||
         !flags.has_any_flag(Flags::kStatic | Flags::kFinal | Flags::kSynchronized | Flags::kNative | Flags::kAbstract);
}

void check_method(const Method& method) {
  auto require_condition = [&](bool condition, std::string_view message) {
    if (!condition)
      throw BadClassFile{std::format("Method {} in class {} {}", method.name, method.holder->name, message)};
  };
  if (!has_legal_modifiers(method))
    require_condition(false, std::format("has illegal modifiers: 0x{:X}", method.flags.bits));
  bool needs_code = !method.flags.has_any_flag(Flags::kNative | Flags::kAbstract);
  require_condition(needs_code != method.bytecode.empty(),
                    needs_code ? "has no Code attribute" : "must have no Code attribute");
  require_condition(!needs_code || method.argument_slot_count <= method.max_locals,
                    "has arguments that do not fit into its locals");
  for (const ExceptionHandler& handler : method.handlers) {
    std::size_t code_length = method.bytecode.size();
    require_condition(
        handler.start_bci < handler.end_bci && handler.end_bci <= code_length && handler.handler_bci < code_length,
        "has an illegal exception table range");
    if (handler.catch_class_index != 0) expect_tag(method.holder->pool, handler.catch_class_index, Tag::kClass);
  }
}

void check_class_modifiers(const Class& type, AccessFlags flags) {
  if (type.major_version < kJava6 && flags.has_any_flag(Flags::kInterface))
    flags.bits |= Flags::kAbstract;  // old compilers omitted it
  if (!are_legal_class_modifiers(flags, type.major_version)) {
    throw BadClassFile{std::format("Illegal class modifiers in class {}: 0x{:X}", type.name, flags.bits)};
  }
}

constexpr std::uint16_t kInnerClassFlagMask = 0x763f;

struct InnerClassRow {
  std::uint16_t inner_index, outer_index, name_index, flags;

  auto operator<=>(const InnerClassRow&) const = default;
};

std::vector<InnerClassRow> read_inner_classes(const Class& type) {
  std::vector<InnerClassRow> rows;
  if (std::optional<Bytes> table = type.find_attribute("InnerClasses")) {
    ByteReader reader(*table);
    for (unsigned remaining_count = reader.consume_u2(); remaining_count > 0; --remaining_count)
      rows.push_back({reader.consume_u2(), reader.consume_u2(), reader.consume_u2(), reader.consume_u2()});
  }
  return rows;
}

void check_inner_classes(const Class& type) {
  std::vector<InnerClassRow> rows = read_inner_classes(type);
  for (InnerClassRow& row : rows) {
    if (row.outer_index != 0 && type.pool.get_text(row.outer_index).starts_with('[')) {
      throw BadClassFile{"Outer class is an array class in InnerClasses attribute"};
    }
    if (row.inner_index == row.outer_index) throw BadClassFile{"Class is both outer and inner class"};
    check_not_module({row.flags}, type.major_version);
    check_class_modifiers(type, {row.flags});
    row.flags &= kInnerClassFlagMask;
  }
  std::ranges::sort(rows);
  if (type.major_version >= kJava5 && std::ranges::adjacent_find(rows) != rows.end()) {
    throw BadClassFile{"Duplicate entry in InnerClasses attribute"};
  }
}

template <class Member>
void check_unique_members(std::span<Member> members, std::string_view kind) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> signatures;
  signatures.reserve(members.size());
  for (const Member& member : members) signatures.emplace_back(member.name.get_id(), member.descriptor.get_id());
  std::ranges::sort(signatures);
  if (auto duplicate = std::ranges::adjacent_find(signatures); duplicate != signatures.end()) {
    throw BadClassFile{std::format("Duplicate {} name \"{}\" with signature \"{}\"", kind, Symbol(duplicate->first),
                                   Symbol(duplicate->second))};
  }
}

}  // namespace

void check_not_module(AccessFlags flags, unsigned major_version) {
  if (flags.has_any_flag(Flags::kModule) && major_version >= kJava9) {
    throw BadClassFile{"A module descriptor is not a class because access_flag ACC_MODULE is set",
                       "NoClassDefFoundError"};
  }
}

bool has_ambiguous_nesting(const Class& type) {
  auto get_name_id = [&](unsigned index) {
    return index != 0 ? type.pool.get_symbol(type.pool.get_first_operand(index)).get_id() : 0;
  };
  std::vector<InnerClassRow> rows = read_inner_classes(type);
  std::ranges::sort(rows);
  if (std::ranges::adjacent_find(rows, {}, &InnerClassRow::inner_index) != rows.end()) return true;

  // Each traversal marks the classes that it visits and stops at a marked one. Reaching its own mark indicates a cycle.
  struct Node {
    std::uint32_t outer_id;
    const InnerClassRow* mark = nullptr;
  };
  std::unordered_map<std::uint32_t, Node> nodes;
  for (const InnerClassRow& row : rows) nodes.emplace(get_name_id(row.inner_index), Node{get_name_id(row.outer_index)});
  for (const InnerClassRow& row : rows) {
    auto node = nodes.find(get_name_id(row.inner_index));
    for (; node != nodes.end() && node->second.mark == nullptr; node = nodes.find(node->second.outer_id)) {
      node->second.mark = &row;
    }
    if (node != nodes.end() && node->second.mark == &row) return true;
  }
  return false;
}

void check_declarations(const Class& type) {
  check_class_modifiers(type, type.flags);
  check_inner_classes(type);
  for (const Field& field : type.get_declared_fields()) {
    if (!has_legal_modifiers(field)) {
      throw BadClassFile{std::format("Illegal field modifiers in class {}: 0x{:X} for field \"{}\"", type.name,
                                     field.flags.bits, field.name)};
    }
  }
  for (const Method& method : type.methods) check_method(method);
  check_unique_members(type.get_declared_fields(), "field");
  check_unique_members(type.methods, "method");
}

}  // namespace tessera::vm
