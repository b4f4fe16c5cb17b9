// A field of a loaded class.
#pragma once

#include <cstdint>
#include <span>

#include "vm/metadata/access_flags.h"
#include "vm/metadata/attributes.h"

namespace tessera::vm {

class Arena;
struct Class;

// A class's fields are one array, which follows a pointer to the class: see allocate_fields.
struct Field {
  // Acts as a Class*, but stores only the field's index in the array. It must be Field's first member.
  class Holder {
   public:
    Holder() = default;
    Holder(const Holder&) = delete;
    Holder& operator=(const Holder&) = delete;

    operator Class*() const {
      return reinterpret_cast<Class* const*>(reinterpret_cast<const Field*>(this) - field_index)[-1];
    }
    Class* operator->() const { return *this; }

    std::uint16_t field_index;
  };

  Holder holder;
  AccessFlags flags;
  Symbol name;
  Symbol descriptor;
  std::uint32_t offset;                // in the instance or, for a static, in the holder's mirror
  std::uint16_t constant_value_index;  // of a static's ConstantValue in the constant pool, or 0
  Type type;
  bool is_stable;  // @Stable, in a trusted class
};

// Only the fields' `holder` is set.
std::span<Field> allocate_fields(Arena& arena, Class& holder, std::size_t field_count);

Attributes get_attributes(const Field& field);

// Whether `field` is final, and static or in a record or hidden class. Reflection cannot write such a field.
bool is_trusted_final(const Field& field);

// Whether `field` is Reference.referent, whose loads are weak.
bool is_referent(const Field& field);

}  // namespace tessera::vm
