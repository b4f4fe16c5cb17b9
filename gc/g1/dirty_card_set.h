// The cards of old arrays that bulk copies overwrite repeatedly, as when a list shifts its elements. Adding their slots
// to the store buffer at every copy would cost far more than the copy, so the next evacuation scans the cards instead.
//
// Invariants:
//  1. A dirty card holds only elements of one array. Its slots are exempt from the invariants of RememberedSets, so it
//     stays dirty until an evacuation has remembered them, or no region is young or has a remembered set.
//  2. The set is empty when marking starts, and a card's references are enqueued for marking before it is added. So
//     later overwrites on it need no SATB barrier.
#pragma once

#include <span>
#include <vector>

#include "base/mutex.h"
#include "gc/tracing_services.h"
#include "regions/card_table.h"

namespace tessera::gc {

using regions::Block;

class DirtyCardSet {
 public:
  explicit DirtyCardSet(RegionTable& table) : table_(table), states_(table.get_heap_range()) {}

  // Mutators call these three.
  bool is_dirty(const void* address) const {
    return __atomic_load_n(&states_.get_entry(address), __ATOMIC_ACQUIRE) == kDirty;
  }
  // Records a copy into `card`. Returns true if it is not the first since the last pause, and the set is not full.
  bool record_copy(Block card);
  void add_card(Block card);

  // The following functions require a safepoint.
  std::span<const Block> get_cards() const { return cards_; }
  void set_limit(std::size_t max_card_count) {
    remaining_capacity_ = static_cast<std::ptrdiff_t>(max_card_count) - std::ssize(cards_);
  }
  void clear_cards();
  // Drops the cards of the regions that this pause has freed or swept.
  void remove_freed_cards();

 private:
  // Any other state encodes the epoch of the last copy.
  static constexpr std::uint8_t kDirty = 255;

  RegionTable& table_;
  regions::PerCard<std::uint8_t> states_;
  std::atomic<std::ptrdiff_t> remaining_capacity_ = 0;
  base::Mutex<base::LockRank::kDirtyCardSet> lock_;
  std::vector<Block> cards_;
};

}  // namespace tessera::gc
