// The card table: one byte for each card, which is 512 bytes of the heap.
#pragma once

#include <algorithm>
#include <cstdint>

#include "regions/address_states.h"
#include "regions/block.h"
#include "regions/side_metadata.h"

namespace tessera::regions {

inline constexpr std::size_t kCardBytes = std::size_t{1} << kCardShift;
inline constexpr std::uint8_t kCleanCard = 0;

class CardTable : public PerCard<std::uint8_t> {
 public:
  using SideMetadata::SideMetadata;

  void mark_dirty(const void* address) const { __atomic_store_n(&get_entry(address), kDirtyCard, __ATOMIC_RELAXED); }
  void clear_cards(Block block) const { zero_entries(block); }

  // Calls visit(card, card's address range) for each card of `block` that is not kCleanCard. Mutators may be dirtying
  // cards concurrently. `block` starts on a region boundary.
  template <class Visit>
  void for_each_dirty_card(Block block, Visit&& visit) const {
    constexpr std::size_t kCardsPerWord = sizeof(std::uint64_t);
    std::uint8_t* const first_card = &get_entry(block.start);
    const std::size_t card_count = divide_round_up(block.size(), kCardBytes);
    for (std::size_t group_start = 0; group_start < card_count; group_start += kCardsPerWord) {
      if (__atomic_load_n(reinterpret_cast<std::uint64_t*>(first_card + group_start), __ATOMIC_RELAXED) == 0) continue;
      for (std::size_t card = group_start; card < std::min(group_start + kCardsPerWord, card_count); ++card) {
        if (__atomic_load_n(first_card + card, __ATOMIC_RELAXED) == kCleanCard) continue;
        std::byte* const start = block.start + card * kCardBytes;
        visit(first_card[card], Block{start, std::min(start + kCardBytes, block.end)});
      }
    }
  }
};

}  // namespace tessera::regions
