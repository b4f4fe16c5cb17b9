// Checks of the constant pool's entries and of the links between them (JVMS 4.4).

#include <format>

#include "vm/classfile/format_checks.h"
#include "vm/classfile/versions.h"

namespace tessera::vm {
namespace {

// A character must have its shortest encoding, except for the two-byte U+0000. Compilers before Java 1.4 violated that
// rule.
bool is_modified_utf8(std::string_view text, unsigned version) {
  for (std::size_t offset = 0; offset < text.size();) {
    auto lead_byte = static_cast<std::uint8_t>(text[offset++]);
    if (lead_byte != 0 && lead_byte < 0x80) continue;
    if (lead_byte < 0xc0 || lead_byte >= 0xf0) return false;
    bool has_three_bytes = lead_byte >= 0xe0;
    unsigned code_unit = lead_byte & 0x1f;
    for (int trailing_count = has_three_bytes ? 2 : 1; trailing_count > 0; --trailing_count) {
      if (offset == text.size() || (text[offset] & 0xc0) != 0x80) return false;
      code_unit = code_unit << 6 | (text[offset++] & 0x3f);
    }
    bool is_overlong = has_three_bytes ? code_unit < 0x800 : code_unit != 0 && code_unit < 0x80;
    if (is_overlong && version >= kJava4) return false;
  }
  return true;
}

void require_condition(bool condition, std::string_view message, unsigned index) {
  if (!condition) throw BadClassFile{std::format("{} at constant pool index {}", message, index)};
}

// Checks that the entry at `index` refers to entries with the correct tags, so that check_entry_text may dereference
// them.
void check_entry_indices(const ConstantPool& pool, unsigned index, unsigned version) {
  switch (Tag tag = pool.get_tag(index)) {
    case Tag::kUtf8:
      require_condition(is_modified_utf8(pool.get_utf8(index), version), "Illegal UTF8 string", index);
      break;
    case Tag::kMethodType:
      require_condition(version >= kJava7, "Class file version does not support constant tag 16", index);
      [[fallthrough]];
    case Tag::kClass:
    case Tag::kString: expect_tag(pool, pool.get_first_operand(index), Tag::kUtf8); break;
    case Tag::kNameAndType:
      expect_tag(pool, pool.get_first_operand(index), Tag::kUtf8);
      expect_tag(pool, pool.get_second_operand(index), Tag::kUtf8);
      break;
    case Tag::kFieldRef:
    case Tag::kMethodRef:
    case Tag::kInterfaceMethodRef:
      expect_tag(pool, pool.get_first_operand(index), Tag::kClass);
      expect_tag(pool, pool.get_second_operand(index), Tag::kNameAndType);
      break;
    case Tag::kDynamic:
    case Tag::kInvokeDynamic:
      require_condition(version >= (tag == Tag::kDynamic ? kJava11 : kJava7),
                        tag == Tag::kDynamic ? "Class file version does not support constant tag 17"
                                             : "Class file version does not support constant tag 18",
                        index);
      expect_tag(pool, pool.get_second_operand(index), Tag::kNameAndType);
      break;
    case Tag::kMethodHandle: {
      unsigned kind = pool.get_handle_kind(index);
      Tag member_tag = pool.get_tag(pool.get_handle_member_index(index));
      bool allows_interface = kind == 9 || (version >= kJava8 && (kind == 6 || kind == 7));
      bool is_member_tag_valid = kind <= 4 ? member_tag == Tag::kFieldRef
                                           : (member_tag == Tag::kMethodRef && kind != 9) ||
                                                 (member_tag == Tag::kInterfaceMethodRef && allows_interface);
      require_condition(version >= kJava7 && kind >= 1 && kind <= 9 && is_member_tag_valid, "Bad method handle", index);
      break;
    }
    default: break;
  }
}

// A NameAndType entry is checked by the kind of its own descriptor. Entries that refer to it only check that kind.
void check_entry_text(const ConstantPool& pool, unsigned index, unsigned version) {
  switch (Tag tag = pool.get_tag(index)) {
    case Tag::kClass: check_class_name(pool.get_text(index), version); break;
    case Tag::kMethodType: check_method_descriptor({{}, pool.get_text(index)}, version); break;
    case Tag::kNameAndType: {
      NameAndType member = pool.get_name_and_type(index);
      member.descriptor.starts_with('(') ? check_method_signature(member, version)
                                         : check_field_signature(member, version);
      break;
    }
    case Tag::kFieldRef:
    case Tag::kDynamic:
      require_condition(!pool.get_member(index).descriptor.starts_with('('), "Field has illegal signature", index);
      break;
    case Tag::kMethodRef:
    case Tag::kInterfaceMethodRef:
    case Tag::kInvokeDynamic: {
      auto [name, descriptor] = pool.get_member(index);
      require_condition(descriptor.starts_with('('), "Method has illegal signature", index);
      require_condition(tag != Tag::kMethodRef || name != "<clinit>", "Bad method name", index);
      break;
    }
    case Tag::kMethodHandle:
      if (unsigned kind = pool.get_handle_kind(index); kind >= 5 && kind <= 8) {
        bool is_constructor = pool.get_member(pool.get_handle_member_index(index)).name == "<init>";
        require_condition(is_constructor == (kind == 8), "Bad method name for a method handle", index);
      }
      break;
    default: break;
  }
}

}  // namespace

void expect_tag(const ConstantPool& pool, unsigned index, Tag tag) {
  if (pool.get_tag(index) != tag) throw BadClassFile{std::format("Invalid constant pool index {}", index)};
}

void check_constant_pool(const ConstantPool& pool, unsigned major_version) {
  for (unsigned index = 1; index < pool.size(); ++index) check_entry_indices(pool, index, major_version);
  for (unsigned index = 1; index < pool.size(); ++index) check_entry_text(pool, index, major_version);
}

}  // namespace tessera::vm
