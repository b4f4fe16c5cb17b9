#include "regions/region_table.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <system_error>

namespace tessera::regions {

const char* get_region_kind_name(RegionKind kind) {
  static constexpr const char* kNames[] = {"Free", "Eden", "Survivor", "Old", "Humongous", "Humongous continuation"};
  return kNames[static_cast<std::size_t>(kind)];
}

RegionTable::RegionTable(const Options& options)
    : memory_(options.max_bytes, {.alignment = kHeapAlignment, .limit = kAddressLimit}),
      region_shift_(std::countr_zero(options.region_bytes)),
      region_count_(options.max_bytes >> region_shift_),
      should_poison_(options.poison_freed_regions),
      regions_(std::make_unique<Region[]>(region_count_)),
      min_valid_epochs_(region_count_),
      free_bitmap_(0, region_count_),
      capacity_bytes_(options.initial_bytes) {
  if (options.use_huge_pages) memory_.prefer_huge_pages();
  for (std::size_t index = 0; index < region_count_; ++index) {
    Region& region = regions_[index];
    region.index = index;
    region.bottom = region.top = memory_.data() + (index << region_shift_);
    region.end = region.bottom + get_region_bytes();
    free_bitmap_.set_bit(index);
    list(RegionKind::kFree).push_back(region);
  }
  region_counts_[static_cast<std::size_t>(RegionKind::kFree)] = region_count_;
  if (!try_commit_through(regions_[std::max<std::size_t>(options.initial_bytes >> region_shift_, 1) - 1])) {
    throw std::system_error(errno, std::generic_category());
  }
}

RegionTable::~RegionTable() {
  for (const Region& region : get_regions()) region.set_state(0);
}

std::vector<Region*> RegionTable::snapshot(std::initializer_list<RegionKind> kinds) {
  const std::lock_guard guard(lock_);
  std::vector<Region*> regions;
  for (const RegionKind kind : kinds) {
    for (Region& region : list(kind)) regions.push_back(&region);
  }
  return regions;
}

// Grows the committed size by at least an eighth, so that a pause rarely makes a system call.
bool RegionTable::try_commit_through(const Region& last) {
  const std::size_t min_bytes = last.end - memory_.data();
  const std::size_t committed_bytes = memory_.get_committed_bytes();
  if (min_bytes <= committed_bytes) return true;
  return std::ranges::any_of(std::array{committed_bytes + committed_bytes / 8, min_bytes}, [&](std::size_t bytes) {
    bytes = std::min(round_up(std::max(bytes, min_bytes), std::max(kHugePageBytes, get_region_bytes())), max_bytes());
    return SideTable::try_commit_all(bytes, max_bytes()) && memory_.try_commit(bytes);
  });
}

// Does nothing if `first` or a later region is in use or within the capacity.
void RegionTable::uncommit_from(const Region& first) {
  const std::size_t offset = first.bottom - memory_.data();
  if (offset % kHugePageBytes != 0 || offset < get_capacity_bytes()) return;
  const auto tail = get_regions().first(memory_.get_committed_bytes() >> region_shift_).subspan(first.index);
  if (std::ranges::any_of(tail, [](const Region& region) { return region.is_resident || region.is_populating; }))
    return;
  if (!memory_.try_uncommit_after(offset)) return;
  for (Region& region : tail) region.is_zeroed = true;
}

Region* RegionTable::allocate_region(RegionKind kind) {
  TESSERA_ASSERT(kind == RegionKind::kEden || kind == RegionKind::kSurvivor || kind == RegionKind::kOld);
  const std::lock_guard guard(lock_);
  const std::size_t index = free_bitmap_.find_next_set_bit(0, region_count_);
  if (index == region_count_ || !try_commit_through(regions_[index])) return nullptr;
  set_region_kind_locked(regions_[index], kind);
  // Collectors write to the other kinds, and may reuse parts of them.
  if (kind != RegionKind::kEden) regions_[index].is_zeroed = false;
  return &regions_[index];
}

Region* RegionTable::allocate_humongous_regions(std::size_t bytes) {
  const std::size_t region_count = divide_round_up(bytes, get_region_bytes());
  const std::lock_guard guard(lock_);
  for (std::size_t first = free_bitmap_.find_next_set_bit(0, region_count_); first + region_count <= region_count_;) {
    std::size_t free_run_length = 1;
    while (free_run_length < region_count && free_bitmap_.test_bit(first + free_run_length)) ++free_run_length;
    if (free_run_length == region_count) {
      if (!try_commit_through(regions_[first + region_count - 1])) return nullptr;
      make_humongous_locked(regions_[first], bytes);
      return &regions_[first];
    }
    first = free_bitmap_.find_next_set_bit(first + free_run_length, region_count_);
  }
  return nullptr;
}

void RegionTable::make_humongous(Region& first, std::size_t bytes) {
  const std::lock_guard guard(lock_);
  make_humongous_locked(first, bytes);
  for (Region& region : get_humongous_regions(first)) region.is_zeroed = false;
}

void RegionTable::make_humongous_locked(Region& first, std::size_t bytes) {
  for (Region& region : get_regions().subspan(first.index, divide_round_up(bytes, get_region_bytes()))) {
    set_region_kind_locked(region, &region == &first ? RegionKind::kHumongousStart : RegionKind::kHumongousTail);
    set_top(region, std::min(region.end, first.bottom + bytes));
    __atomic_store_n(&region.humongous_start, &first, __ATOMIC_RELAXED);
  }
}

std::span<Region> RegionTable::get_humongous_regions(Region& start) const {
  std::size_t limit = start.index + 1;
  // Another thread may be taking the region that follows the run.
  while (limit < region_count_ && __atomic_load_n(&regions_[limit].humongous_start, __ATOMIC_RELAXED) == &start)
    ++limit;
  return get_regions().subspan(start.index, limit - start.index);
}

Block RegionTable::release_region(Region& region) {
  const std::lock_guard guard(lock_);
  TESSERA_ASSERT(region.kind != RegionKind::kFree && region.kind != RegionKind::kHumongousTail && !region.is_pinned());
  const std::span<Region> humongous_regions = get_humongous_regions(region);
  for (Region& humongous_region : humongous_regions) {
    if (should_poison_) std::fill(humongous_region.bottom, humongous_region.top, kPoison);
    set_top(humongous_region, humongous_region.bottom);
    set_region_kind_locked(humongous_region, RegionKind::kFree);
  }
  return {region.bottom, humongous_regions.back().end};
}

void RegionTable::set_region_kind(Region& region, RegionKind kind) {
  const std::lock_guard guard(lock_);
  set_region_kind_locked(region, kind);
  region.is_zeroed = false;
}

void RegionTable::set_region_kind_locked(Region& region, RegionKind kind) {
  TESSERA_ASSERT(lock_.is_rank_held() && region.end <= memory_.data() + memory_.get_committed_bytes());
  const auto old_kind_index = static_cast<std::size_t>(region.kind);
  const auto new_kind_index = static_cast<std::size_t>(kind);
  lists_[new_kind_index].splice(lists_[new_kind_index].end(), lists_[old_kind_index],
                                lists_[old_kind_index].iterator_to(region));
  --region_counts_[old_kind_index];
  ++region_counts_[new_kind_index];
  used_bytes_[old_kind_index] -= region.get_used_range().size();
  used_bytes_[new_kind_index] += region.get_used_range().size();
  if (region.kind == RegionKind::kFree) {
    free_bitmap_.clear_bit(region.index);
    if (std::exchange(region.is_resident, true)) --resident_free_count_;
    capacity_bytes_ = std::max(get_capacity_bytes(), taken_bytes());
  }
  if (kind == RegionKind::kFree) {
    free_bitmap_.set_bit(region.index);
    ++resident_free_count_;
    region.is_zeroed = false;
    min_valid_epochs_[region.index] = epoch_ + 1;
  }
  region.kind = kind;
  region.age = 0;
  __atomic_store_n(&region.humongous_start, nullptr, __ATOMIC_RELAXED);
  region.remembered_set.clear();
  region.set_state(region.is_young() ? kYoung : 0);
}

void RegionTable::set_top(Region& region, std::byte* top) {
  TESSERA_ASSERT(top >= region.bottom && top <= region.end);
  used_bytes_[static_cast<std::size_t>(region.kind)] += top - region.top;
  region.top = top;
}

void RegionTable::set_capacity(std::size_t bytes) {
  const std::lock_guard guard(lock_);
  capacity_bytes_ = std::max(round_up(std::min(bytes, max_bytes()), get_region_bytes()), taken_bytes());
}

bool RegionTable::populate_next_regions() {
  std::unique_lock guard(lock_);
  if (is_all_resident()) return false;
  std::size_t index = free_bitmap_.find_next_set_bit(0, region_count_);
  while (index < region_count_ && (regions_[index].is_resident || regions_[index].is_populating)) {
    index = free_bitmap_.find_next_set_bit(index + 1, region_count_);
  }
  if (index == region_count_ || !try_commit_through(regions_[index])) return false;
  // Two threads that fault on one huge page would both zero it.
  const std::size_t regions_per_page = std::max<std::size_t>(kHugePageBytes >> region_shift_, 1);
  const std::span<Region> page_regions =
      get_regions().subspan(index, std::min(regions_per_page - index % regions_per_page, region_count_ - index));
  for (Region& region : page_regions) region.is_populating = true;
  guard.unlock();
  Reservation::populate_pages(page_regions.front().bottom, page_regions.size() << region_shift_);
  guard.lock();
  for (Region& region : page_regions) {
    region.is_populating = false;
    if (!std::exchange(region.is_resident, true)) ++resident_free_count_;
  }
  return true;
}

bool RegionTable::discard_next_region() {
  const std::lock_guard guard(lock_);
  if (!has_excess_resident_memory()) return false;
  Region* region = &regions_[region_count_ - 1];
  while (region->kind != RegionKind::kFree || !region->is_resident) --region;
  if (Reservation::try_discard(region->bottom, get_region_bytes())) region->is_zeroed = true;
  region->is_resident = false;
  --resident_free_count_;
  uncommit_from(*region);
  return true;
}

void RegionTable::reset_epochs() {
  TESSERA_ASSERT(
      std::ranges::all_of(get_regions(), [](const Region& region) { return region.remembered_set.empty(); }));
  epoch_ = 0;
  std::ranges::fill(min_valid_epochs_, 0);
}

}  // namespace tessera::regions
