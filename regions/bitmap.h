// A bitmap with one bit for each index in [first, limit). Threads may test and set bits at the same time.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "regions/block.h"
#include "regions/side_table.h"

namespace tessera::regions {

template <class Storage>
class BasicBitmap {
 public:
  static constexpr std::size_t kWordBits = 64;

  // `first` is a multiple of kWordBits.
  BasicBitmap(std::size_t first, std::size_t limit)
      : memory_(divide_round_up(limit - first, kWordBits) * sizeof(std::uint64_t)),
        biased_base_(to_uintptr(memory_.data()) - first / 8) {}

  void prefer_huge_pages() { memory_.prefer_huge_pages(); }

  std::uint64_t* get_word_address(std::size_t index) const {
    return reinterpret_cast<std::uint64_t*>(biased_base_ + index / kWordBits * sizeof(std::uint64_t));
  }
  static std::uint64_t get_bit_mask(std::size_t index) { return std::uint64_t{1} << index % kWordBits; }

  bool test_bit(std::size_t index) const { return (load_word(index) & get_bit_mask(index)) != 0; }
  // Atomic. Returns true if this call set the bit.
  bool try_set_bit(std::size_t index) {
    const std::uint64_t bit = get_bit_mask(index);
    return (__atomic_fetch_or(get_word_address(index), bit, __ATOMIC_RELAXED) & bit) == 0;
  }
  // Not atomic: the caller needs exclusive access to the word.
  void set_bit(std::size_t index) { *get_word_address(index) |= get_bit_mask(index); }
  void clear_bit(std::size_t index) { *get_word_address(index) &= ~get_bit_mask(index); }

  // The first set bit in [from, limit), or `limit`.
  std::size_t find_next_set_bit(std::size_t from, std::size_t limit) const {
    while (from < limit) {
      const std::uint64_t bits = load_word(from) >> from % kWordBits;
      if (bits != 0) return std::min(from + std::countr_zero(bits), limit);
      from = (from | (kWordBits - 1)) + 1;
    }
    return limit;
  }

  // Both bounds are multiples of kWordBits.
  void clear_range(std::size_t from, std::size_t limit) { std::memset(get_word_address(from), 0, (limit - from) / 8); }

 private:
  std::uint64_t load_word(std::size_t index) const {
    return __atomic_load_n(get_word_address(index), __ATOMIC_RELAXED);
  }

  Storage memory_;
  std::uintptr_t biased_base_;
};

using Bitmap = BasicBitmap<Reservation>;
// Its indexes cover the whole heap.
using HeapBitmap = BasicBitmap<SideTable>;

}  // namespace tessera::regions
