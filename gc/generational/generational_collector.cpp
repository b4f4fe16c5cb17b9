#include "gc/generational/generational_collector.h"

#include "base/assert.h"
#include "gc/allocate/capacity.h"
#include "gc/allocate/humongous.h"
#include "gc/compact/compaction.h"
#include "gc/evacuate/tenuring.h"

namespace tessera::gc {

using regions::excess;

// Eden gets this much beyond the quotas once an allocation has failed, for the handler of OutOfMemoryError.
constexpr std::size_t kHandlerReserveBytes = 64 * regions::kKiB;
// A smaller eden would only delay OutOfMemoryError by many full collections.
constexpr std::size_t kMinEdenBytes = 32 * regions::kKiB;

GenerationalCollector::GenerationalCollector(HeapParts& parts, unsigned compaction_worker_count)
    : Collector(parts),
      cards_(parts),
      max_sizes_(compute_space_sizes(*max_heap_size)),
      sizes_(compute_space_sizes(std::min(std::max(*initial_heap_size, *new_size + *region_size), *max_heap_size))),
      tenuring_threshold_(*max_tenuring_threshold),
      pretenure_threshold_bytes_(*pretenure_size_threshold != 0 ? *pretenure_size_threshold : SIZE_MAX),
      eden_allocator_(parts.regions, RegionKind::kEden),
      young_humongous_(parts),
      old_allocator_(parts.regions, RegionKind::kOld, &cards_.object_starts),
      compaction_worker_count_(compaction_worker_count) {
  parts.regions.set_capacity(sizes_.get_young_bytes() + sizes_.old_bytes);
  eden_allocator_.set_budget(sizes_.eden_bytes);
}

GenerationalCollector::SpaceSizes GenerationalCollector::compute_space_sizes(std::size_t capacity_bytes) {
  constexpr std::size_t kSpaceAlignment = 8 * regions::kKiB;
  std::size_t young_bytes = std::max(capacity_bytes / (*new_ratio + 1), *new_size);
  if (*max_new_size != 0) young_bytes = std::min(young_bytes, *max_new_size);
  young_bytes = regions::round_up(std::max(young_bytes, 8 * kSpaceAlignment), kSpaceAlignment);
  const std::size_t survivor_bytes = young_bytes / (*survivor_ratio + 2) / kSpaceAlignment * kSpaceAlignment;
  return {young_bytes - 2 * survivor_bytes, survivor_bytes, excess(capacity_bytes, young_bytes)};
}

Sizing GenerationalCollector::sizing() const {
  const auto get_pool_max = [](std::size_t max_bytes, std::size_t current_bytes) {
    return static_cast<std::int64_t>(std::max(max_bytes, current_bytes));
  };
  return {sizes_.eden_bytes,
          sizes_.survivor_bytes,
          sizes_.survivor_bytes,
          max_sizes_.survivor_bytes,
          {get_pool_max(max_sizes_.eden_bytes, sizes_.eden_bytes),
           get_pool_max(max_sizes_.survivor_bytes, sizes_.survivor_bytes), get_pool_max(max_sizes_.old_bytes, 0)},
          sizes_.old_bytes};
}

std::size_t GenerationalCollector::get_old_used_bytes() const {
  return parts_.regions.get_used_bytes(RegionKind::kOld) + get_old_humongous_bytes();
}

std::size_t GenerationalCollector::get_old_humongous_bytes() const {
  const std::size_t total_bytes = get_humongous_object_bytes(parts_.regions);
  return excess(total_bytes, young_humongous_.get_used_bytes());
}

Allocator& GenerationalCollector::get_old_allocator(std::size_t budget_bytes) {
  old_allocator_.set_budget(budget_bytes);
  return old_allocator_;
}

Block GenerationalCollector::allocate_outside_tlab(std::size_t bytes, bool ignore_soft_limits) {
  const std::size_t old_limit_bytes = ignore_soft_limits ? max_sizes_.old_bytes : sizes_.old_bytes;
  if (bytes > pretenure_threshold_bytes_) {
    // An old generation at its limit may stay there, and each such object would then cost a full collection.
    const bool can_old_grow = get_old_used_bytes() + bytes <= max_sizes_.old_bytes;
    if (const Block block = allocate_old(bytes, old_limit_bytes); block || (!ignore_soft_limits && can_old_grow))
      return block;
  }
  if (const Block block = allocate_young(bytes, ignore_soft_limits)) return block;
  // Allocating small objects in the old generation would cost a full collection per allocation.
  const bool is_large = bytes > (ignore_soft_limits ? sizes_.eden_bytes / 2 : get_old_fallback_threshold());
  const Block block = is_large ? allocate_old(bytes, old_limit_bytes) : Block{};
  if (!block && ignore_soft_limits && is_after_last_resort_)
    eden_allocator_.set_budget(get_eden_budget(kHandlerReserveBytes));
  return block;
}

Block GenerationalCollector::allocate_young(std::size_t bytes, bool ignore_soft_limits) {
  const RegionTable& table = parts_.regions;
  if (!is_humongous(table, bytes)) return eden_allocator_.allocate(bytes, bytes);
  // The unused ends of regions take memory too, so collect before they push the heap past MaxHeapSize.
  const bool is_collection_due =
      table.taken_bytes() + bytes > *max_heap_size && 2 * young_humongous_.get_used_bytes() >= sizes_.eden_bytes;
  if (is_collection_due && !ignore_soft_limits) return {};
  return eden_allocator_.try_charge_budget(bytes) ? young_humongous_.allocate_object(bytes) : Block{};
}

Block GenerationalCollector::allocate_old(std::size_t bytes, std::size_t limit_bytes) {
  const std::size_t pending_bytes = pending_old_bytes_ += bytes;
  Block block;
  if (get_old_used_bytes() + pending_bytes <= limit_bytes) {
    if (is_humongous(parts_.regions, bytes)) {
      block = allocate_humongous_block(parts_.regions, bytes);
      if (block) on_old_humongous(parts_.regions.get_region(block.start));
    } else {
      block = get_old_allocator(SIZE_MAX).allocate(bytes, bytes);
      cards_.object_starts.record_object(block);
    }
  }
  pending_old_bytes_ -= bytes;
  return block;
}

bool GenerationalCollector::is_promotion_safe() const {
  const double predicted_promotion_bytes = std::min<double>(
      promoted_bytes_.get_padded_mean(2), parts_.regions.get_young_bytes() + young_humongous_.get_used_bytes());
  return get_old_used_bytes() + predicted_promotion_bytes <= max_sizes_.old_bytes;
}

Effort GenerationalCollector::collect(const Request& request) {
  const bool needs_old_space = request.bytes > std::min(pretenure_threshold_bytes_, sizes_.eden_bytes) &&
                               get_old_used_bytes() + request.bytes > max_sizes_.old_bytes;
  is_after_last_resort_ = request.effort == Effort::kLastResort;
  if (request.effort == Effort::kYoung && !needs_old_space && is_promotion_safe() && collect_young(request.cause)) {
    return Effort::kYoung;
  }
  collect_full(request);
  return std::max(request.effort, Effort::kFull);
}

bool GenerationalCollector::collect_young(Cause cause) {
  Pause pause(parts_, PauseKind::kYoung, cause);
  TESSERA_ASSERT(get_old_used_bytes() <= max_sizes_.old_bytes && pending_old_bytes_ == 0);
  pause.begin_phase("Scan Cards");
  RememberedSet slots = collect_old_to_young_slots();
  std::vector<Region*> young_regions = parts_.regions.snapshot({RegionKind::kEden, RegionKind::kSurvivor});
  young_regions.append_range(young_humongous_.get_start_regions());
  BumpAllocator survivors(parts_.regions, RegionKind::kSurvivor);
  survivors.set_budget(sizes_.survivor_bytes);
  EvacuationResult result =
      evacuate(pause, {.regions = std::move(young_regions),
                       .slots = slots,
                       .survivors = survivors,
                       .old = get_old_allocator(excess(max_sizes_.old_bytes, get_old_used_bytes())),
                       .tenuring_threshold = tenuring_threshold_,
                       .object_starts = &cards_.object_starts});
  cards_.dirty_young_slots(result);
  for (Region* start : young_humongous_.age_or_promote_objects(result, tenuring_threshold_, sizes_.survivor_bytes)) {
    on_old_humongous(*start);
  }
  pause.event.promoted_bytes = result.get_promoted_bytes();
  pause.event.ages = result.survivor_bytes;

  promoted_bytes_.add_sample(result.get_promoted_bytes());
  const std::size_t desired_survivor_bytes = sizes_.survivor_bytes * *target_survivor_ratio / 100;
  tenuring_threshold_ =
      compute_tenuring_threshold(result.survivor_bytes, desired_survivor_bytes, *max_tenuring_threshold);
  on_young_collection_end(pause, result);
  pause.event.desired_survivor_bytes = desired_survivor_bytes;
  pause.event.next_tenuring_threshold = tenuring_threshold_;
  pause.event.evacuation_failed |= get_old_used_bytes() > max_sizes_.old_bytes;
  eden_allocator_.restart();
  apply_space_sizes();
  // An old generation that had to grow gets its new size from a full collection.
  return !result.failed && get_old_used_bytes() <= sizes_.old_bytes;
}

void GenerationalCollector::collect_full(const Request& request) {
  Pause pause(parts_, PauseKind::kFull, request.cause);
  on_full_collection_start(pause);
  cards_.clear_all_cards();
  young_humongous_.promote_all_objects();
  Region* const emptiest_region =
      compact_heap(pause, {request.effort == Effort::kLastResort, compaction_worker_count_, &cards_.object_starts});
  // Decays the average. Otherwise one large promotion would prevent all later young collections.
  promoted_bytes_.add_sample(0);
  on_full_collection_end(pause, emptiest_region);
  resize_generations(request.bytes);
  eden_allocator_.restart();
  apply_space_sizes();
}

void GenerationalCollector::resize_generations(std::size_t bytes) {
  const std::size_t old_bytes = compute_capacity(get_old_used_bytes() + bytes, sizes_.old_bytes);
  const std::size_t young_bytes = std::clamp(old_bytes / *new_ratio, std::min(*new_size, max_sizes_.get_young_bytes()),
                                             max_sizes_.get_young_bytes());
  const std::size_t min_capacity_bytes = std::max(*initial_heap_size, *new_size + *region_size);
  sizes_ = compute_space_sizes(
      std::min(regions::round_up(std::max(old_bytes + young_bytes, min_capacity_bytes), *region_size), *max_heap_size));
}

// Old usage beyond its quota is charged to the survivor space first, and then to eden.
std::size_t GenerationalCollector::get_eden_budget(std::size_t reserve_bytes) const {
  return std::min(sizes_.eden_bytes, excess(get_usable_bytes() + reserve_bytes, get_old_used_bytes()));
}

void GenerationalCollector::apply_space_sizes() {
  parts_.regions.set_capacity(sizes_.get_young_bytes() + sizes_.old_bytes);
  const std::size_t eden_budget_bytes = get_eden_budget(0);
  eden_allocator_.set_budget(eden_budget_bytes >= std::min(sizes_.eden_bytes, kMinEdenBytes) ? eden_budget_bytes : 0);
}

}  // namespace tessera::gc
