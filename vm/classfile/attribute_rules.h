// The predefined attributes that the VM recognizes (JVMS 4.7): their valid locations, their layout, and whether they
// are retained.
#pragma once

#include <cstdint>
#include <string_view>

namespace tessera::vm {

enum AttributeLocation : std::uint8_t {
  kOnClass = 1,
  kOnField = 2,
  kOnStaticField = 4,
  kOnMethod = 8,
  kOnCode = 16,
  kOnComponent = 32
};

struct AttributeRule {
  // The format of the contents: not checked by this table, one row, or rows after a count of one or two bytes.
  enum Layout : std::uint8_t { kOpaque, kOneRow, kByteCountedRows, kCountedRows };
  enum Property : std::uint8_t {
    kUnique = 1,    // a table may have at most one
    kRetained = 2,  // retained in the loaded class's attribute table
  };

  std::string_view name;
  unsigned locations;
  unsigned min_version;
  unsigned properties;
  Layout layout = kOpaque;
  // A letter for each 2-byte item. 'C', 'U' and 'N' index a Class, Utf8 or NameAndType entry, their lower-case forms
  // may also be 0, and '.' is any number.
  std::string_view row_format = {};
};

// Null if the attribute is not defined for `location` and `major_version`, so that its contents are unconstrained.
const AttributeRule* find_attribute_rule(std::string_view name, AttributeLocation location, unsigned major_version);

}  // namespace tessera::vm
