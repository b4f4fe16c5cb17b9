// An attribute table in the class file's format, searched on demand. A loaded class has only the attributes that
// classfile/attribute_rules.cpp retains. The parser has checked their lengths, and the contents that the VM reads.
#pragma once

#include <optional>
#include <string_view>

#include "vm/metadata/constant_pool.h"

namespace tessera::vm {

struct Attributes {
  const std::uint8_t* table = nullptr;  // points to attributes_count; may be null if there are no attributes

  // Calls `visit(name, contents)` for each attribute.
  template <class Visit>
  void for_each_attribute(const ConstantPool& pool, Visit visit) const {
    if (table == nullptr) return;
    const std::uint8_t* cursor = table + 2;
    for (unsigned remaining_count = read_u2(table); remaining_count > 0; --remaining_count) {
      Bytes contents(cursor + 6, read_u4(cursor + 2));
      visit(pool.get_utf8(read_u2(cursor)), contents);
      cursor = contents.data() + contents.size();
    }
  }

  std::optional<Bytes> find_attribute(const ConstantPool& pool, std::string_view attribute_name) const {
    std::optional<Bytes> result;
    for_each_attribute(pool, [&](std::string_view name, Bytes contents) {
      if (name == attribute_name) result = contents;
    });
    return result;
  }
};

}  // namespace tessera::vm
