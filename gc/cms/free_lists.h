// CMS's old generation: objects never move, so free blocks are kept on segregated free lists.
//
// Invariants:
//  1. Every old region has top == end and is parsable; a free block is a filler object.
//  2. An unswept region has no block on the lists, so nothing is allocated among its dead objects.
#pragma once

#include <array>
#include <vector>

#include "base/mutex.h"
#include "gc/allocate/allocator.h"
#include "gc/tracing_services.h"

namespace tessera::gc {

// Thread-safe.
class FreeLists final : public Allocator {
 public:
  FreeLists(TracingServices& services, ObjectStartTable& object_starts);

  Block allocate(std::size_t min_bytes, std::size_t requested_bytes) override;
  void return_unused(Block unused) override;

  // New regions are allocated only while the old regions total less than `bytes`.
  void set_limit(std::size_t bytes);
  // While `is_marking`, each new region gets a TAMS at its end, so its objects are live only if marked.
  void set_marking(bool is_marking) { is_marking_ = is_marking; }
  std::size_t get_free_bytes() const { return free_bytes_; }

  // In a pause, when marking is complete. Allocation also sweeps lazily, when it finds no free block and no region.
  void start_sweep();
  // Frees the unmarked objects of one region. False if none is left.
  bool sweep_next_region();

  // In a pause: takes over an old region whose only free block is at its end.
  void adopt_region(Region& region);
  // In a pause, after a compaction.
  void rebuild_lists();

 private:
  static constexpr std::size_t kSizeClassCount = 32;

  Block allocate_from_lists(std::size_t min_bytes, std::size_t requested_bytes);
  bool add_region();
  void add_free_block(Block free_block);
  void adjust_free_bytes(const Region& region, std::ptrdiff_t delta_bytes);

  TracingServices& services_;
  ObjectStartTable& object_starts_;
  base::Mutex<base::LockRank::kAllocator> lock_;
  std::array<std::vector<Block>, kSizeClassCount> free_lists_;  // class n has sizes from 2^n up to 2^(n+1)
  std::vector<std::size_t> region_free_bytes_;
  std::vector<Region*> unswept_regions_;
  std::atomic<std::size_t> free_bytes_ = 0;
  std::size_t limit_bytes_ = SIZE_MAX;
  bool is_marking_ = false;
};

}  // namespace tessera::gc
