// The collectors' view of all root tables of a heap.
//
// Slots are allocated in blocks. A block is dirty while it may refer to a young region or to one with a remembered set,
// and a young pause visits only dirty blocks.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "base/mutex.h"
#include "gc/roots/root_table.h"

namespace tessera::gc {

// Aligned to its size, so that masking a slot's address gives its block.
struct alignas(512) RootTable::Block {
  static constexpr std::size_t kBytes = 512;
  static constexpr unsigned kSlotCount = 112;

  Ref slots[kSlotCount]{};  // null where unused
  std::uint64_t free_bitmap[2] = {~std::uint64_t{0}, (std::uint64_t{1} << (kSlotCount - 64)) - 1};
  RootTable* table = nullptr;
  Block* next_non_full = nullptr;
  std::atomic<bool> is_dirty = false;

  bool is_full() const { return (free_bitmap[0] | free_bitmap[1]) == 0; }
  RootStrength get_strength() const { return table->get_strength(); }
};

using RootBlock = RootTable::Block;

class RootSet {
 public:
  RootTable& make_table(RootStrength strength);

  // The following functions require a safepoint.
  std::span<RootBlock* const> get_all_blocks() const { return all_blocks_; }
  std::span<RootBlock* const> get_dirty_blocks() const { return dirty_blocks_; }
  // Call it after objects have moved. Set `rescan_all_blocks` if slots outside the dirty blocks may have changed.
  void update_dirty_blocks(bool rescan_all_blocks);

  // Clears each slot of `block` for which `is_live(Slot)` is false. Workers may sweep different blocks concurrently.
  template <class IsLive>
  static void sweep_block(RootBlock& block, IsLive&& is_live) {
    for (Ref& root : block.slots) {
      if (root && !is_live(Slot(&root))) Slot(&root).store_raw({});
    }
  }

 private:
  friend class RootTable;

  base::Mutex<base::LockRank::kRootSet> lock_;
  std::deque<RootTable> tables_;
  std::vector<std::unique_ptr<RootBlock[]>> slabs_;
  std::vector<RootBlock*> all_blocks_;
  std::vector<RootBlock*> dirty_blocks_;
};

}  // namespace tessera::gc
