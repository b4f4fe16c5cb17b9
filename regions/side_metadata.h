// Collector metadata outside the heap: one Entry for each 2^kShift bytes of it.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "regions/address_states.h"
#include "regions/block.h"
#include "regions/side_table.h"

namespace tessera::regions {

// Entries are initially zero, and keep their values when a region is released or an object moves. Memory is committed
// as the heap grows.
template <class Entry, unsigned kShift>
class SideMetadata {
  static_assert(std::is_trivially_copyable_v<Entry>);

 public:
  explicit SideMetadata(Block heap)
      : memory_((heap.size() >> kShift) * sizeof(Entry)),
        biased_base_(to_uintptr(memory_.data()) - (to_uintptr(heap.start) >> kShift) * sizeof(Entry)) {}

  // The entry of an address is get_biased_base()[address >> kShift].
  Entry* get_biased_base() const { return reinterpret_cast<Entry*>(biased_base_); }
  Entry& get_entry(const void* address) const {
    return *reinterpret_cast<Entry*>(biased_base_ + (to_uintptr(address) >> kShift) * sizeof(Entry));
  }
  // `block` starts on a multiple of 2^kShift.
  void zero_entries(Block block) const {
    std::memset(&get_entry(block.start), 0, divide_round_up(block.size(), std::size_t{1} << kShift) * sizeof(Entry));
  }
  void discard_contents() { memory_.discard_contents(); }

 private:
  SideTable memory_;
  std::uintptr_t biased_base_;
};

template <class Entry>
using PerCard = SideMetadata<Entry, kCardShift>;
// Objects are 8-byte aligned, and references 4-byte aligned.
template <class Entry>
using PerObject = SideMetadata<Entry, 3>;
template <class Entry>
using PerSlot = SideMetadata<Entry, 2>;

}  // namespace tessera::regions
