// Java's arithmetic (JVMS 2.8, 2.11.3), where it differs from C++'s: integers wrap, shift counts are masked, and
// conversions saturate. T is std::int32_t, std::int64_t, float or double.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace tessera::vm::java {

// The type in which T's arithmetic wraps.
template <class T>
using Wrapping = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>, std::type_identity<T>>::type;

template <class T>
constexpr T compute_sum(T x, T y) {
  return static_cast<Wrapping<T>>(x) + static_cast<Wrapping<T>>(y);
}

template <class T>
constexpr T compute_difference(T x, T y) {
  return static_cast<Wrapping<T>>(x) - static_cast<Wrapping<T>>(y);
}

template <class T>
constexpr T compute_product(T x, T y) {
  return static_cast<Wrapping<T>>(x) * static_cast<Wrapping<T>>(y);
}

template <class T>
constexpr T compute_negation(T x) {
  return -static_cast<Wrapping<T>>(x);
}

// For integers, `y` must not be zero.
template <class T>
constexpr T compute_quotient(T x, T y) {
  return std::is_integral_v<T> && y == -1 ? compute_negation(x) : x / y;
}

template <class T>
T compute_remainder(T x, T y) {
  if constexpr (std::is_integral_v<T>) {
    return y == -1 ? 0 : x % y;
  } else {
    // Fast path for integral values: scripting languages compute integer remainders in floating point, and fmod is
    // slow.
    constexpr T kExactIntegerLimit = 1LL << 52;
    if (x > 0 && x < kExactIntegerLimit && y >= 1 && y < kExactIntegerLimit) {
      const auto integer_x = static_cast<std::int64_t>(x);
      const auto integer_y = static_cast<std::int64_t>(y);
      if (static_cast<T>(integer_x) == x && static_cast<T>(integer_y) == y)
        return static_cast<T>(integer_x % integer_y);
    }
    return std::fmod(x, y);
  }
}

template <class T>
constexpr T shift_left(T x, T shift_count) {
  return static_cast<Wrapping<T>>(x) << (shift_count & (8 * sizeof(T) - 1));
}

template <class T>
constexpr T shift_right(T x, T shift_count) {
  return x >> (shift_count & (8 * sizeof(T) - 1));
}

template <class T>
constexpr T shift_right_unsigned(T x, T shift_count) {
  return static_cast<Wrapping<T>>(x) >> (shift_count & (8 * sizeof(T) - 1));
}

template <class T>
constexpr T compute_and(T x, T y) {
  return x & y;
}

template <class T>
constexpr T compute_or(T x, T y) {
  return x | y;
}

template <class T>
constexpr T compute_xor(T x, T y) {
  return x ^ y;
}

template <class T, int kUnordered = 0>
constexpr std::int32_t compare_values(T x, T y) {
  return x < y ? -1 : x > y ? 1 : x == y ? 0 : kUnordered;
}

template <class From, class To>
constexpr To convert_value(From x) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    constexpr auto kLowest = static_cast<From>(std::numeric_limits<To>::min());
    if (std::isnan(x)) return 0;
    if (x <= kLowest) return std::numeric_limits<To>::min();
    if (x >= -kLowest) return std::numeric_limits<To>::max();
  }
  return static_cast<To>(x);
}

}  // namespace tessera::vm::java
