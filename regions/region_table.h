// The heap's reservation, divided into equal regions, with a list for each kind.
//
// The capacity is the heap's committed size. It grows automatically as regions are allocated, up to the whole
// reservation, so the caller enforces any lower limit. Regions are allocated lowest address first, which keeps the
// resident set small and the free regions contiguous. Every region up to the highest allocated one is committed, and so
// is the corresponding part of each SideTable.
//
// Any thread may allocate and release regions and read the totals. The lists may be read only at a safepoint.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "base/mutex.h"
#include "regions/bitmap.h"
#include "regions/region.h"
#include "regions/reservation.h"

namespace tessera::regions {

class RegionTable {
 public:
  // The heap starts at the lowest multiple that is free, and never at zero, so that a null reference faults.
  static constexpr std::uintptr_t kHeapAlignment = 128 * kMiB;
  static constexpr std::size_t kMaxHeapBytes = kAddressLimit - kHeapAlignment;
  static constexpr std::byte kPoison{0xdb};

  struct Options {
    std::size_t region_bytes = kMinRegionBytes;  // a power of two that divides max_bytes and initial_bytes
    std::size_t max_bytes = 0;
    std::size_t initial_bytes = 0;
    bool use_huge_pages = false;
    bool poison_freed_regions = false;  // overwrite released regions
  };

  // Throws std::system_error.
  explicit RegionTable(const Options& options);
  ~RegionTable();

  Block get_heap_range() const { return {memory_.data(), memory_.data() + memory_.size()}; }
  std::size_t get_region_bytes() const { return std::size_t{1} << region_shift_; }
  unsigned get_region_shift() const { return region_shift_; }
  std::span<Region> get_regions() const { return {regions_.get(), region_count_}; }
  std::size_t get_region_index(const void* address) const {
    TESSERA_ASSERT(get_heap_range().contains(address));
    return (to_uintptr(address) - to_uintptr(memory_.data())) >> region_shift_;
  }
  Region& get_region(const void* address) const { return regions_[get_region_index(address)]; }
  RegionList& list(RegionKind kind) { return lists_[static_cast<std::size_t>(kind)]; }
  // Copies the lists of `kinds`, for a caller that changes region kinds while iterating.
  std::vector<Region*> snapshot(std::initializer_list<RegionKind> kinds);

  // An empty region, or null if none is free or it cannot be committed.
  Region* allocate_region(RegionKind kind);
  // Returns the first of enough contiguous regions for an object of `bytes`, or null.
  Region* allocate_humongous_regions(std::size_t bytes);
  // Converts the regions from `first`, which the caller has filled, into one humongous object of `bytes`.
  void make_humongous(Region& first, std::size_t bytes);
  // Releasing a humongous start also releases its tail regions. Returns the freed range.
  Block release_region(Region& region);
  // Also resets the region's state to the default for `kind`.
  void set_region_kind(Region& region, RegionKind kind);
  // The caller owns the region.
  void set_top(Region& region, std::byte* top);
  // The start region and its tail regions.
  std::span<Region> get_humongous_regions(Region& start) const;
  Block get_humongous_range(Region& start) const { return {start.bottom, get_humongous_regions(start).back().top}; }

  std::size_t get_region_count(RegionKind kind) const { return region_counts_[static_cast<std::size_t>(kind)]; }
  std::size_t get_used_bytes(RegionKind kind) const { return used_bytes_[static_cast<std::size_t>(kind)]; }
  std::size_t get_young_bytes() const {
    return get_used_bytes(RegionKind::kEden) + get_used_bytes(RegionKind::kSurvivor);
  }
  // Counts whole regions, since the remainder of an object's last region is unusable.
  std::size_t get_humongous_bytes() const {
    return (get_region_count(RegionKind::kHumongousStart) + get_region_count(RegionKind::kHumongousTail))
           << region_shift_;
  }
  std::size_t get_free_bytes() const { return get_region_count(RegionKind::kFree) << region_shift_; }
  std::size_t taken_bytes() const { return max_bytes() - get_free_bytes(); }
  std::size_t max_bytes() const { return memory_.size(); }
  std::size_t get_capacity_bytes() const { return capacity_bytes_; }
  // Rounds `bytes` up to whole regions, and to at least taken_bytes().
  void set_capacity(std::size_t bytes);

  std::size_t get_resident_free_bytes() const { return resident_free_count_ << region_shift_; }
  bool is_all_resident() const { return taken_bytes() + get_resident_free_bytes() >= get_capacity_bytes(); }
  // Pre-faults the next non-resident free regions. Returns false if there are none within the capacity.
  bool populate_next_regions();
  // Returns the memory of one free region beyond the capacity to the OS. Returns false if there is none.
  bool discard_next_region();
  bool has_excess_resident_memory() const { return taken_bytes() + get_resident_free_bytes() > get_capacity_bytes(); }

  // Later remembered-set entries get a higher epoch than all earlier ones. Call it at the start and end of a pause.
  void advance_epoch(Epoch epoch_count = 1) { epoch_ += epoch_count; }
  Epoch epoch() const { return epoch_; }
  // Whether a full collection must reset the epochs.
  bool is_epoch_near_limit() const { return epoch_ > RememberedSlot::kEpochLimit - 1024; }
  // Resets the epoch to 0. Every remembered set must be empty.
  void reset_epochs();
  // Invalidates all entries for slots in `region` that are older than the current epoch.
  void invalidate_older_slots(const Region& region) { min_valid_epochs_[region.index] = epoch_; }
  bool is_slot_valid(RememberedSlot slot) const {
    return slot.get_epoch() >= min_valid_epochs_[get_region_index(slot.get_address())];
  }

 private:
  bool try_commit_through(const Region& last);
  void uncommit_from(const Region& first);
  void set_region_kind_locked(Region& region, RegionKind kind);
  void make_humongous_locked(Region& first, std::size_t bytes);

  Reservation memory_;
  const unsigned region_shift_;
  const std::size_t region_count_;
  const bool should_poison_;
  std::unique_ptr<Region[]> regions_;
  std::vector<Epoch> min_valid_epochs_;
  Epoch epoch_ = 0;

  base::Mutex<base::LockRank::kRegionTable> lock_;
  Bitmap free_bitmap_;
  std::array<RegionList, kRegionKindCount> lists_;
  std::array<std::atomic<std::size_t>, kRegionKindCount> region_counts_{};
  std::array<std::atomic<std::size_t>, kRegionKindCount> used_bytes_{};
  std::atomic<std::size_t> capacity_bytes_;
  std::atomic<std::size_t> resident_free_count_ = 0;
};

}  // namespace tessera::regions
