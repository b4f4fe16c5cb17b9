#include "gc/g1/dirty_card_set.h"

namespace tessera::gc {

bool DirtyCardSet::record_copy(Block card) {
  if (remaining_capacity_.load(std::memory_order_relaxed) <= 0) return false;
  const std::atomic_ref state(states_.get_entry(card.start));
  const std::uint8_t epoch_tag = table_.epoch() % (kDirty - 1) + 1;
  std::uint8_t previous_tag = state.load(std::memory_order_relaxed);
  if (previous_tag == epoch_tag) return true;
  if (previous_tag != kDirty) state.compare_exchange_strong(previous_tag, epoch_tag, std::memory_order_relaxed);
  return false;
}

void DirtyCardSet::add_card(Block card) {
  TESSERA_ASSERT(card.size() == regions::kCardBytes && !table_.get_region(card.start).is_young());
  if (__atomic_exchange_n(&states_.get_entry(card.start), kDirty, __ATOMIC_RELEASE) == kDirty) return;
  --remaining_capacity_;
  const std::lock_guard guard(lock_);
  cards_.push_back(card);
}

void DirtyCardSet::clear_cards() {
  for (const Block card : cards_) states_.get_entry(card.start) = 0;
  cards_.clear();
}

void DirtyCardSet::remove_freed_cards() {
  std::erase_if(cards_, [&](Block card) {
    const bool is_stale = !table_.is_slot_valid({card.start, table_.epoch() - 1});
    if (is_stale) states_.get_entry(card.start) = 0;
    return is_stale;
  });
}

}  // namespace tessera::gc
