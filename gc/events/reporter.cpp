#include "gc/events/reporter.h"

#include <algorithm>
#include <utility>

#include "base/assert.h"
#include "gc/allocate/humongous.h"

namespace tessera::gc {

using regions::RegionKind;

namespace {

RegionMap build_region_map(const regions::RegionTable& table) {
  const auto heap_regions = table.get_regions().first(*max_heap_size / table.get_region_bytes());
  std::size_t region_count = heap_regions.size();
  while (region_count > 0 && heap_regions[region_count - 1].kind == RegionKind::kFree) --region_count;
  RegionMap map{std::string(region_count, ' '), std::string(region_count, ' ')};
  for (const regions::Region& region : heap_regions.first(region_count)) {
    const bool is_candidate = region.kind == RegionKind::kOld && region.has_state(regions::kHasRememberedSet);
    map.kinds[region.index] = is_candidate ? 'C' : ".ESOHh"[static_cast<std::size_t>(region.kind)];
    map.fill[region.index] = static_cast<char>(
        '0' + ((region.get_used_range().size() * 9 + table.get_region_bytes() / 2) >> table.get_region_shift()));
  }
  return map;
}

}  // namespace

std::string PauseEvent::format_title(Cause shown_cause) const {
  static constexpr const char* kNames[] = {"Young", "Young", "Full", "Initial Mark", "Remark", "Cleanup"};
  std::string text = std::string("Pause ") + kNames[static_cast<std::size_t>(kind)];
  for (const char* part : {subtitle, shown_cause != Cause::kNone ? get_cause_name(shown_cause) : nullptr}) {
    if (part != nullptr) text.append(" (").append(part).append(")");
  }
  return text;
}

Reporter::Reporter(const regions::RegionTable& table, ReporterConfiguration configuration)
    : table_(table), configuration_(std::move(configuration)) {
  configuration_.pools.resize(std::max<std::size_t>(configuration_.pools.size(), kPoolCount));
  peaks_.resize(get_pool_count());
}

void Reporter::add_listener(Listener& listener) {
  const std::lock_guard guard(listeners_lock_);
  listeners_.push_back(&listener);
}

void Reporter::adopt_listener(std::unique_ptr<Listener> listener) {
  add_listener(*owned_listeners_.emplace_back(std::move(listener)));
}

void Reporter::set_sizing(const Sizing& sizing) {
  {
    const std::lock_guard guard(lock_);
    sizing_ = sizing;
    if (initial_pool_bytes_[kOldPool] >= 0) return;
  }
  const PoolUsages pools = take_heap_snapshot().pools;
  std::ranges::transform(pools, initial_pool_bytes_.begin(), &MemoryUsage::committed);
  for (const MemoryUsage& usage : snapshot_and_update_peaks().bean_pools) {
    after_collection_.push_back({.initial = usage.initial, .max = usage.max});
  }
}

HeapSnapshot Reporter::take_heap_snapshot() const {
  const std::lock_guard guard(lock_);
  HeapSnapshot heap;
  for (std::size_t kind = 0; kind < regions::kRegionKindCount; ++kind) {
    heap.region_counts[kind] = table_.get_region_count(static_cast<RegionKind>(kind));
  }
  std::size_t remaining_bytes = *max_heap_size;
  // Maintains used <= committed <= max, which java.lang.management requires, even while the values change.
  const auto set_pool_usage = [&](Pool pool, std::size_t used, std::size_t committed) {
    committed = std::min(std::max(used, committed), remaining_bytes);
    remaining_bytes -= committed;
    const std::int64_t max = sizing_.max[pool];
    heap.pools[pool] = {initial_pool_bytes_[pool], static_cast<std::int64_t>(std::min(used, committed)),
                        static_cast<std::int64_t>(committed), max < 0 ? max : std::max<std::int64_t>(max, committed)};
  };
  const std::size_t humongous_bytes =
      configuration_.has_byte_quotas ? get_humongous_object_bytes(table_) : table_.get_humongous_bytes();
  const std::size_t eden_humongous = eden_humongous_bytes;
  const std::size_t survivor_humongous = survivor_humongous_bytes;
  const std::size_t old_humongous = regions::excess(humongous_bytes, eden_humongous + survivor_humongous);
  const std::size_t eden_used = table_.get_used_bytes(RegionKind::kEden) + eden_humongous;
  const std::size_t survivor_used = table_.get_used_bytes(RegionKind::kSurvivor) + survivor_humongous;
  const std::size_t old_used =
      regions::excess(table_.get_used_bytes(RegionKind::kOld), old_free_bytes_) + old_humongous;
  const std::size_t overflow = sizing_.old_bytes != 0 ? regions::excess(old_used, sizing_.max[kOldPool]) : 0;
  const std::size_t eden_overflow = std::min(overflow, regions::excess(sizing_.eden, eden_used));

  remaining_bytes -= sizing_.max_reserve_bytes;
  set_pool_usage(kOldPool, old_used - overflow,
                 sizing_.old_bytes != 0
                     ? sizing_.old_bytes
                     : regions::excess(table_.get_capacity_bytes(),
                                       sizing_.eden + sizing_.survivor_bytes + sizing_.reserve_bytes));
  set_pool_usage(kSurvivorPool, survivor_used + overflow - eden_overflow, sizing_.survivor_bytes);
  set_pool_usage(kEdenPool, eden_used + eden_overflow, sizing_.eden);
  heap.old_humongous_bytes = std::min<std::size_t>(old_humongous, heap.pools[kOldPool].used);
  return heap;
}

std::size_t Reporter::get_usable_bytes() const {
  const std::lock_guard guard(lock_);
  return *max_heap_size - sizing_.max_reserve_bytes;
}

// Usage only rises between pauses, so it suffices to sample at the start of each pause and on request.
HeapSnapshot Reporter::snapshot_and_update_peaks() {
  HeapSnapshot heap = take_heap_snapshot();
  heap.bean_pools.resize(get_pool_count());
  std::ranges::copy(heap.pools, heap.bean_pools.begin());
  measure_pools_(heap.bean_pools);
  const std::lock_guard guard(lock_);
  for (unsigned pool = 0; pool < get_pool_count(); ++pool) {
    const MemoryUsage& usage = heap.bean_pools[pool];
    MemoryUsage& peak = peaks_[pool];
    peak = {usage.initial, std::max(peak.used, usage.used), std::max(peak.committed, usage.committed),
            std::max(peak.max, usage.max)};
  }
  return heap;
}

void Reporter::capture_state(PauseState& state, Host& host, bool with_map) {
  state.heap = snapshot_and_update_peaks();
  state.metaspace = host.get_metaspace_usage();
  if (is_cpu_time_enabled_) state.cpu = base::get_process_cpu_time();
  if (with_map) state.map = build_region_map(table_);
}

void Reporter::capture_pause_start(PauseEvent& event, Host& host) {
  const base::Nanos interval = map_interval_;
  const bool with_map = interval >= 0 && event.start - last_map_time_ >= interval;
  if (with_map) last_map_time_ = event.start;
  capture_state(event.before, host, with_map);
}

void Reporter::capture_pause_end(PauseEvent& event, Host& host) {
  capture_state(event.after, host, last_map_time_ == event.start);
  used_bytes_after_last_pause_ = event.after.heap.get_used_bytes();
}

bool Reporter::is_pool_managed_by(Bean bean_id, unsigned pool) const {
  return configuration_.pools[pool] != nullptr &&
         (bean_id == kOldBean || pool < kOldPool || configuration_.young_bean_manages_old);
}

void Reporter::count_collection(CollectionInfo collection) {
  BeanStatus& status = beans_[collection.bean];
  collection.collection_number = ++status.collection_count;
  status.last_collection = collection;
  for (unsigned pool = 0; pool < get_pool_count(); ++pool) {
    if (collection.covers_pool(pool)) after_collection_[pool] = collection.usage_after[pool];
  }
  queue_.emplace_back(std::move(collection));
}

// A bean's time is that of its pauses, so a concurrent cycle adds only its initial mark and its remark.
void Reporter::record_event(PauseEvent&& event) {
  const std::lock_guard guard(lock_);
  const PauseKind kind = event.kind;
  const CollectionInfo collection{.bean = kind <= PauseKind::kMixed ? kYoungBean : kOldBean,
                                  .cause = event.cause,
                                  .start = event.start,
                                  .end = event.end,
                                  .usage_before = event.before.heap.bean_pools,
                                  .usage_after = event.after.heap.bean_pools,
                                  .covers_old_pool = kind != PauseKind::kYoung,
                                  .is_concurrent = !is_eden_collected(kind)};
  queue_.emplace_back(std::move(event));
  if (kind == PauseKind::kInitialMark) open_cycle_ = collection;
  if (kind == PauseKind::kFull) open_cycle_.reset();
  if (is_eden_collected(kind) || open_cycle_)
    beans_[collection.bean].collection_time += collection.end - collection.start;
  if (is_eden_collected(kind)) count_collection(collection);
}

void Reporter::record_cycle_end(Cause cause) {
  const HeapSnapshot heap = snapshot_and_update_peaks();
  const std::lock_guard guard(lock_);
  TESSERA_ASSERT(open_cycle_.has_value());
  CollectionInfo collection = std::exchange(open_cycle_, {}).value_or(CollectionInfo{});
  collection.cause = cause;
  collection.end = base::get_uptime();
  collection.usage_after = heap.bean_pools;
  count_collection(collection);
}

void Reporter::record_event(const ConcurrentEvent& event) {
  const std::lock_guard guard(lock_);
  queue_.emplace_back(event);
}

void Reporter::publish_events() {
  const std::lock_guard listeners_guard(listeners_lock_);
  std::unique_lock guard(lock_);
  const std::deque<Event> events = std::exchange(queue_, {});
  guard.unlock();
  for (const Event& event : events) {
    for (Listener* listener : listeners_) {
      if (const auto* pause = std::get_if<PauseEvent>(&event)) listener->on_pause(*pause);
      if (const auto* phase = std::get_if<ConcurrentEvent>(&event)) listener->on_concurrent_phase(*phase);
      if (const auto* collection = std::get_if<CollectionInfo>(&event)) listener->on_collection(*collection);
    }
  }
}

void Reporter::shut_down() {
  publish_events();
  const std::lock_guard listeners_guard(listeners_lock_);
  for (Listener* listener : std::exchange(listeners_, {})) listener->on_shut_down();
}

PoolStatus Reporter::get_pool_status(unsigned pool) {
  const MemoryUsage usage = snapshot_and_update_peaks().bean_pools[pool];
  const std::lock_guard guard(lock_);
  return {configuration_.pools[pool], usage, peaks_[pool], after_collection_[pool]};
}

void Reporter::reset_peak(unsigned pool) {
  const std::lock_guard guard(lock_);
  peaks_[pool] = {};
}

BeanStatus Reporter::get_bean_status(Bean bean_id) const {
  const std::lock_guard guard(lock_);
  BeanStatus status = beans_[bean_id];
  status.name = configuration_.beans[bean_id];
  for (unsigned pool = 0; pool < get_pool_count(); ++pool)
    status.manages_pool.push_back(is_pool_managed_by(bean_id, pool));
  return status;
}

}  // namespace tessera::gc
