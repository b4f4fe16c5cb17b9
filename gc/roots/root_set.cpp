#include "gc/roots/root_set.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/native_resources.h"

namespace tessera::gc {
namespace {

constexpr std::size_t kBlocksPerSlab = 32;
static_assert(sizeof(RootBlock) == RootBlock::kBytes);

RootBlock& get_root_block(Ref* slot) {
  return *reinterpret_cast<RootBlock*>(reinterpret_cast<std::uintptr_t>(slot) & ~(sizeof(RootBlock) - 1));
}

bool needs_dirty_block(Ref object) {
  return (get_region_state(object) & (regions::kYoung | regions::kHasRememberedSet)) != 0;
}

}  // namespace

Ref* RootTable::add_root(Ref value) {
  std::unique_lock guard(root_set_.lock_);
  if (first_non_full_ == nullptr) {
    const base::InfallibleAllocationScope infallible;
    const std::size_t index = root_set_.all_blocks_.size() % kBlocksPerSlab;
    if (index == 0) root_set_.slabs_.push_back(std::make_unique<Block[]>(kBlocksPerSlab));
    first_non_full_ = root_set_.all_blocks_.emplace_back(&root_set_.slabs_.back()[index]);
    first_non_full_->table = this;
  }
  Block& block = *first_non_full_;
  const unsigned word_index = block.free_bitmap[0] != 0 ? 0 : 1;
  Ref* const slot = &block.slots[word_index * 64 + std::countr_zero(block.free_bitmap[word_index])];
  block.free_bitmap[word_index] &= block.free_bitmap[word_index] - 1;
  if (block.is_full()) first_non_full_ = block.next_non_full;
  guard.unlock();
  store_root(slot, value);
  return slot;
}

// Marking reads all roots in a pause, so overwriting one needs no SATB barrier.
void RootTable::store_root(Ref* slot, Ref value) {
  Slot(slot).store_raw(value);
  Block& block = get_root_block(slot);
  if (!needs_dirty_block(value) || block.is_dirty.load(std::memory_order_relaxed) || block.is_dirty.exchange(true))
    return;
  const base::InfallibleAllocationScope infallible;
  const std::lock_guard guard(root_set_.lock_);
  root_set_.dirty_blocks_.push_back(&block);
}

void RootTable::remove_root(Ref* slot) {
  Slot(slot).store_raw({});
  Block& block = get_root_block(slot);
  const std::size_t index = slot - block.slots;
  const std::lock_guard guard(root_set_.lock_);
  TESSERA_ASSERT(block.table == this && (block.free_bitmap[index / 64] >> index % 64 & 1) == 0);
  if (block.is_full()) block.next_non_full = std::exchange(first_non_full_, &block);
  block.free_bitmap[index / 64] |= std::uint64_t{1} << index % 64;
}

RootTable& RootSet::make_table(RootStrength strength) {
  const std::lock_guard guard(lock_);
  return tables_.emplace_back(*this, strength);
}

void RootSet::update_dirty_blocks(bool rescan_all_blocks) {
  if (rescan_all_blocks) dirty_blocks_ = all_blocks_;
  std::erase_if(dirty_blocks_, [](RootBlock* block) {
    const bool is_dirty = std::ranges::any_of(block->slots, needs_dirty_block);
    block->is_dirty.store(is_dirty, std::memory_order_relaxed);
    return !is_dirty;
  });
}

}  // namespace tessera::gc
