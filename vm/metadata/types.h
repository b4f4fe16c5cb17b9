// Java types, encoded as their descriptor characters, and the value of one frame slot.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "gc/object/ref.h"

namespace tessera::vm {

using gc::ClassId;
using gc::Ref;

enum class Type : char {
  kBoolean = 'Z',
  kByte = 'B',
  kChar = 'C',
  kShort = 'S',
  kInt = 'I',
  kLong = 'J',
  kFloat = 'F',
  kDouble = 'D',
  kRef = 'L',
  kVoid = 'V',
};

inline constexpr Type kPrimitiveTypes[] = {Type::kBoolean, Type::kByte, Type::kChar,  Type::kShort,
                                           Type::kInt,     Type::kLong, Type::kFloat, Type::kDouble};

// The type that a field descriptor, or "V", starts with.
constexpr Type get_descriptor_type(std::string_view descriptor) {
  return descriptor[0] == '[' ? Type::kRef : static_cast<Type>(descriptor[0]);
}

constexpr bool is_wide(Type type) { return type == Type::kLong || type == Type::kDouble; }

// The number of local variable or operand stack slots that a value of `type` occupies.
constexpr unsigned get_type_slot_count(Type type) { return type == Type::kVoid ? 0 : is_wide(type) ? 2 : 1; }

// Log2 of the size in bytes of a field or array element of `type`.
constexpr unsigned get_size_shift(Type type) {
  if (type == Type::kBoolean || type == Type::kByte) return 0;
  if (type == Type::kChar || type == Type::kShort) return 1;
  return is_wide(type) ? 3 : 2;
}

// The computational type of `type` (JVMS 2.11.1).
constexpr Type get_stack_type(Type type) { return get_size_shift(type) < 2 ? Type::kInt : type; }

// Calls `action(std::type_identity<T>{})` with the C++ type that holds a value of `type`, which is not void.
template <class Action>
constexpr decltype(auto) dispatch_on_type(Type type, Action action) {
  switch (type) {
    case Type::kBoolean: return action(std::type_identity<bool>{});
    case Type::kByte: return action(std::type_identity<std::int8_t>{});
    case Type::kChar: return action(std::type_identity<std::uint16_t>{});
    case Type::kShort: return action(std::type_identity<std::int16_t>{});
    case Type::kInt: return action(std::type_identity<std::int32_t>{});
    case Type::kLong: return action(std::type_identity<std::int64_t>{});
    case Type::kFloat: return action(std::type_identity<float>{});
    case Type::kDouble: return action(std::type_identity<double>{});
    default: return action(std::type_identity<Ref>{});
  }
}

// A local variable, operand, argument or result. A long or double is stored entirely in the first of its two slots. A
// narrower value is stored in the low half, with small integers widened to int, and the high half is undefined.
class Value {
 public:
  Value() = default;

  // All eight bytes are written at once, so that a later copy of the slot is forwarded from the store.
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T> || std::is_same_v<T, Ref>>>
  constexpr Value(T value) {
    if constexpr (sizeof(T) == 8) {
      bits_ = std::bit_cast<std::uint64_t>(value);
    } else if constexpr (sizeof(T) == 4) {
      bits_ = std::bit_cast<std::uint32_t>(value);
    } else {
      bits_ = static_cast<std::uint32_t>(static_cast<std::int32_t>(value));
    }
  }

  template <class T>
  constexpr T get_as() const {
    if constexpr (sizeof(T) == 8) {
      return std::bit_cast<T>(bits_);
    } else if constexpr (sizeof(T) == 4) {
      return std::bit_cast<T>(static_cast<std::uint32_t>(bits_));
    } else if constexpr (std::is_same_v<T, bool>) {
      return (bits_ & 1) != 0;
    } else {
      return static_cast<T>(bits_);
    }
  }

  Ref get_ref() const { return get_as<Ref>(); }
  Ref* get_ref_slot() { return reinterpret_cast<Ref*>(&bits_); }

 private:
  std::uint64_t bits_;
};

static_assert(std::endian::native == std::endian::little, "a slot's reference is its low half");

}  // namespace tessera::vm
