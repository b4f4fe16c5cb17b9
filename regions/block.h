// A contiguous range of heap memory.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tessera::regions {

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;

struct Block {
  std::byte* start = nullptr;
  std::byte* end = nullptr;

  explicit operator bool() const { return start != end; }
  std::size_t size() const { return end - start; }
  bool contains(const void* address) const { return address >= start && address < end; }
};

inline std::uintptr_t to_uintptr(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

constexpr std::size_t divide_round_up(std::size_t value, std::size_t unit) {
  return value / unit + (value % unit != 0);
}
constexpr std::size_t round_up(std::size_t value, std::size_t unit) { return divide_round_up(value, unit) * unit; }
// Saturating subtraction: `value` - `limit`, or zero if that is negative.
constexpr std::size_t excess(std::size_t value, std::size_t limit) { return value > limit ? value - limit : 0; }

}  // namespace tessera::regions
