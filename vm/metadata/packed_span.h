// A span of at most UINT16_MAX elements in one word: a 48-bit user-space address and a 16-bit size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/assert.h"

namespace tessera::vm {

template <class T>
class PackedSpan {
 public:
  PackedSpan() = default;
  PackedSpan(std::span<T> items) : bits_(reinterpret_cast<std::uintptr_t>(items.data()) << kSizeBits | items.size()) {
    TESSERA_ASSERT(data() == items.data() && size() == items.size());
  }

  T* data() const { return reinterpret_cast<T*>(bits_ >> kSizeBits); }
  std::size_t size() const { return static_cast<std::uint16_t>(bits_); }
  bool empty() const { return size() == 0; }
  T* begin() const { return data(); }
  T* end() const { return data() + size(); }
  T& operator[](std::size_t index) const { return data()[index]; }

 private:
  static constexpr unsigned kSizeBits = 16;

  std::uintptr_t bits_ = 0;
};

}  // namespace tessera::vm

template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<tessera::vm::PackedSpan<T>> = true;
