// The mark bitmap, and each region's top-at-mark-start (TAMS).
//
// An object at or above its region's TAMS is implicitly live: it is young, or was allocated after marking started.
// Between markings every TAMS is null and no bit is set.
#pragma once

#include <atomic>
#include <vector>

#include "gc/config/heap_flags.h"
#include "gc/object/ref.h"
#include "regions/region_table.h"

namespace tessera::gc {

class MarkBitmap {
 public:
  explicit MarkBitmap(regions::RegionTable& table)
      : table_(table),
        region_shift_(table.get_region_shift()),
        bits_(get_bit_index(table.get_heap_range().start), get_bit_index(table.get_heap_range().end)),
        tams_table_(regions::to_uintptr(table.get_heap_range().end) >> region_shift_),
        needs_clearing_(table.get_regions().size()) {
    constexpr std::size_t kLargeHeapBytes = 256 * regions::kMiB;
    if (*use_huge_pages && table.max_bytes() >= kLargeHeapBytes) bits_.prefer_huge_pages();
  }

  // The objects of `region` that start below `tams` are dead unless they get marked.
  void set_top_at_mark_start(const regions::Region& region, std::byte* tams) {
    needs_clearing_[region.index] = true;
    get_tams_entry(region.bottom).store(tams, std::memory_order_release);
  }
  void clear_top_at_mark_start(const regions::Region& region) {
    get_tams_entry(region.bottom).store(nullptr, std::memory_order_relaxed);
  }
  // Null if the region is not being marked. Otherwise the caller also sees the region's state from when TAMS was set.
  std::byte* get_top_at_mark_start(const regions::Region& region) const {
    return get_tams_entry(region.bottom).load(std::memory_order_acquire);
  }

  // Both accept null, which is not below any TAMS.
  bool is_below_tams(Ref object) const {
    return object.get_address() < get_tams_entry(object.get_address()).load(std::memory_order_relaxed);
  }
  bool is_live(Ref object) const { return !is_below_tams(object) || bits_.test_bit(object.bits); }

  // Indexed by Ref::bits.
  regions::HeapBitmap& get_bits() { return bits_; }
  const regions::HeapBitmap& get_bits() const { return bits_; }
  // The first marked object that starts in the block, or the block's end.
  std::byte* find_next_marked(regions::Block block) const {
    return reinterpret_cast<std::byte*>(bits_.find_next_set_bit(get_bit_index(block.start), get_bit_index(block.end))
                                        << kRefShift);
  }

  // Pre-faults the bitmap of the regions that have a TAMS. Any thread may call it at any time.
  void populate_pages() {
    for (const regions::Region& region : table_.get_regions()) {
      if (get_top_at_mark_start(region) == nullptr) continue;
      regions::Reservation::populate_pages(bits_.get_word_address(get_bit_index(region.bottom)),
                                           table_.get_region_bytes() >> kRefShift >> 3);
    }
  }

  // Ends the marking for this region.
  void reset_region(const regions::Region& region) {
    clear_top_at_mark_start(region);
    if (needs_clearing_[region.index].exchange(false))
      bits_.clear_range(get_bit_index(region.bottom), get_bit_index(region.end));
  }
  void reset_all_regions() {
    for (const regions::Region& region : table_.get_regions()) reset_region(region);
  }

 private:
  static std::size_t get_bit_index(const void* address) { return regions::to_uintptr(address) >> kRefShift; }
  std::atomic<std::byte*>& get_tams_entry(const void* address) const {
    return tams_table_[regions::to_uintptr(address) >> region_shift_];
  }

  regions::RegionTable& table_;
  const unsigned region_shift_;
  regions::HeapBitmap bits_;
  mutable std::vector<std::atomic<std::byte*>> tams_table_;  // indexed by address >> region_shift_
  std::vector<std::atomic<bool>> needs_clearing_;
};

}  // namespace tessera::gc
