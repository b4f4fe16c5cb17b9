#include "gc/cms/free_lists.h"

#include <bit>

#include "base/assert.h"

namespace tessera::gc {
namespace {

// A smaller block is not listed. It is unusable until an adjacent object dies and a sweep coalesces the two.
constexpr std::size_t kMinFreeBlockBytes = 256;

std::size_t get_size_class(std::size_t bytes) { return std::bit_width(bytes) - 1; }

}  // namespace

FreeLists::FreeLists(TracingServices& services, ObjectStartTable& object_starts)
    : services_(services), object_starts_(object_starts), region_free_bytes_(services.regions.get_regions().size()) {}

void FreeLists::set_limit(std::size_t bytes) {
  const std::lock_guard guard(lock_);
  limit_bytes_ = bytes;
}

void FreeLists::adjust_free_bytes(const Region& region, std::ptrdiff_t delta_bytes) {
  region_free_bytes_[region.index] += delta_bytes;
  services_.reporter.set_old_free_bytes(free_bytes_ += delta_bytes);
}

void FreeLists::add_free_block(Block free_block) {
  if (free_block.size() < kMinFreeBlockBytes) return;
  free_lists_[get_size_class(free_block.size())].push_back(free_block);
  adjust_free_bytes(services_.regions.get_region(free_block.start), free_block.size());
}

// Searches small size classes first, which preserves large blocks for large objects.
Block FreeLists::allocate_from_lists(std::size_t min_bytes, std::size_t requested_bytes) {
  for (std::vector<Block>& free_blocks : std::span(free_lists_).subspan(get_size_class(min_bytes))) {
    if (free_blocks.empty() || free_blocks.back().size() < min_bytes) continue;
    const Block free_block = free_blocks.back();
    free_blocks.pop_back();
    adjust_free_bytes(services_.regions.get_region(free_block.start), -static_cast<std::ptrdiff_t>(free_block.size()));
    // Splits from the end, so that the remainder keeps its start and its ObjectStartTable entries.
    const Block remainder{free_block.start,
                          free_block.end - std::min(requested_bytes & ~(kObjectAlignment - 1), free_block.size())};
    write_filler(remainder);
    add_free_block(remainder);
    return {remainder.end, free_block.end};
  }
  return {};
}

bool FreeLists::add_region() {
  RegionTable& table = services_.regions;
  if (table.get_region_count(RegionKind::kOld) * table.get_region_bytes() >= limit_bytes_) return false;
  Region* const region = table.allocate_region(RegionKind::kOld);
  if (region == nullptr) return false;
  adopt_region(*region);
  return true;
}

void FreeLists::adopt_region(Region& region) {
  const Block remainder{region.top, region.end};
  services_.regions.set_top(region, region.end);
  write_and_record_filler(remainder, &object_starts_);
  add_free_block(remainder);
  if (is_marking_) services_.mark_bitmap.set_top_at_mark_start(region, region.end);
}

Block FreeLists::allocate(std::size_t min_bytes, std::size_t requested_bytes) {
  for (bool is_last_attempt = false;; is_last_attempt = !sweep_next_region()) {
    const std::lock_guard guard(lock_);
    Block block = allocate_from_lists(min_bytes, requested_bytes);
    if (!block && add_region()) block = allocate_from_lists(min_bytes, requested_bytes);
    if (block || is_last_attempt) return block;
  }
}

void FreeLists::return_unused(Block unused) {
  write_and_record_filler(unused, &object_starts_);
  const std::lock_guard guard(lock_);
  add_free_block(unused);
}

void FreeLists::start_sweep() {
  TESSERA_ASSERT(unswept_regions_.empty() && !is_marking_);
  free_lists_ = {};
  unswept_regions_ = services_.regions.snapshot({RegionKind::kOld});
}

bool FreeLists::sweep_next_region() {
  std::unique_lock guard(lock_);
  if (unswept_regions_.empty()) return false;
  Region& region = *unswept_regions_.back();
  unswept_regions_.pop_back();
  guard.unlock();
  TESSERA_ASSERT(region.kind == RegionKind::kOld && region.top == region.end);

  std::vector<Block> free_blocks;
  for (std::byte* start = region.bottom; start < region.end;) {
    std::byte* const next_live = services_.mark_bitmap.find_next_marked({start, region.end});
    if (next_live != start) free_blocks.push_back({start, next_live});
    start = next_live < region.end ? next_live + get_object_bytes(Ref::at(next_live)) : next_live;
  }
  const bool is_empty = !free_blocks.empty() && free_blocks[0].size() == region.get_full_range().size();
  if (is_empty) free_blocks.clear();
  for (const Block free_block : free_blocks) write_and_record_filler(free_block, &object_starts_);
  services_.mark_bitmap.reset_region(region);

  guard.lock();
  adjust_free_bytes(region, -static_cast<std::ptrdiff_t>(region_free_bytes_[region.index]));
  for (const Block free_block : free_blocks) add_free_block(free_block);
  if (is_empty) services_.regions.release_region(region);
  return true;
}

void FreeLists::rebuild_lists() {
  free_lists_ = {};
  unswept_regions_.clear();
  is_marking_ = false;
  std::ranges::fill(region_free_bytes_, 0);
  services_.reporter.set_old_free_bytes(free_bytes_ = 0);
  for (Region& region : services_.regions.list(RegionKind::kOld)) adopt_region(region);
}

}  // namespace tessera::gc
