#include "gc/mark/marker.h"

#include <algorithm>

#include "gc/object/scan.h"
#include "gc/roots/root_tasks.h"

namespace tessera::gc {
namespace {

constexpr unsigned kTasksBetweenChecks = 64;
constexpr std::size_t kRefillTasks = 256;
constexpr std::size_t kChunkRefs = 512;

// A task is an object to mark. If its high half is nonzero, that is the 1-based index of a chunk of a marked array.
Ref get_task_object(Task task) { return {static_cast<std::uint32_t>(task)}; }
Task make_chunk_task(Ref array, std::size_t chunk_index) { return (chunk_index + 1) << 32 | array.bits; }

}  // namespace

Marker::Marker(TracingServices& services, bool clear_soft_references)
    : services_(services),
      mark_bitmap_(services.mark_bitmap),
      region_shift_(services.regions.get_region_shift()),
      soft_policy_(services.roots.host, services.reporter.get_free_bytes_after_last_pause(), clear_soft_references),
      worker_states_(std::max<std::size_t>(services.workers.count(), *conc_gc_threads)) {
  for (WorkerState& worker_state : worker_states_)
    worker_state.region_counts.resize(regions::to_uintptr(services.regions.get_heap_range().end) >> region_shift_);
}

void Marker::enqueue_objects(std::span<const Ref> objects) {
  while (!objects.empty()) {
    // Without branches, so that the cache misses on the bitmap overlap.
    Task unmarked[kRefillTasks];
    std::size_t unmarked_count = 0;
    const std::size_t batch_size = std::min(objects.size(), kRefillTasks);
    for (const Ref& element : objects.first(batch_size)) {
      const Ref object{__atomic_load_n(&element.bits, __ATOMIC_RELAXED)};
      unmarked[unmarked_count] = object.bits;
      unmarked_count += mark_bitmap_.is_live(object) ? 0 : 1;
    }
    objects = objects.subspan(batch_size);
    if (unmarked_count == 0) continue;
    const std::lock_guard guard(global_mark_stack_lock_);
    global_mark_stack_.insert(global_mark_stack_.end(), unmarked, unmarked + unmarked_count);
  }
}

void Marker::enqueue_roots(bool include_weak_in_marking) {
  std::vector<Ref> objects;
  RootTasks(services_.roots, {.include_weak_in_marking = include_weak_in_marking, .include_running_classes = true})
      .visit_roots([&](Slot slot) { objects.push_back(slot.load_raw()); });
  enqueue_objects(objects);
}

[[gnu::always_inline]] inline void Marker::trace_slot(WorkerState& worker_state, Slot slot) {
  // An acquire load, for an old object that a mutator has just allocated and published.
  const Ref target{__atomic_load_n(&slot.address()->bits, __ATOMIC_ACQUIRE)};
  if (!mark_bitmap_.is_below_tams(target)) return;
  const std::size_t region_index = regions::to_uintptr(target.get_address()) >> region_shift_;
  worker_state.region_counts[region_index].incoming_count +=
      region_index != regions::to_uintptr(slot.address()) >> region_shift_ ? 1 : 0;
  worker_state.stack.push_task(target.bits);
}

void Marker::discover_or_trace_referent(WorkerState& worker_state, Ref reference, const Layout& layout) {
  const Slot referent = reference.get_slot(kReferentOffset);
  const bool is_discoverable =
      is_discovery_enabled_ && mark_bitmap_.is_below_tams(reference) && !mark_bitmap_.is_live(referent.load_raw());
  if (!is_discoverable || !worker_state.discovered.discover_reference(reference, layout, soft_policy_))
    trace_slot(worker_state, referent);
}

[[gnu::always_inline]] inline void Marker::trace_mirror(WorkerState& worker_state, const Layout& layout) {
  if (layout.mirror_slot == nullptr) return;
  if (const Ref mirror = Slot(layout.mirror_slot).load_raw(); !mark_bitmap_.is_live(mirror))
    worker_state.stack.push_task(mirror.bits);
}

[[gnu::always_inline]] inline void Marker::scan_object(WorkerState& worker_state, Ref object) {
  const Layout& layout =
      layout_of(Header{__atomic_load_n(object.get_header_address(), __ATOMIC_ACQUIRE)}.get_class_id());
  TESSERA_ASSERT(layout.fixed_bytes != 0 &&
                 (object.get_header().bits & (Header::kForwarded | Header::kSelfForwarded)) == 0);
  worker_state.region_counts[regions::to_uintptr(object.get_address()) >> region_shift_].live_words +=
      get_object_bytes(object, layout) >> kRefShift;
  trace_mirror(worker_state, layout);
  for_each_field(object, layout, [&](Slot slot) { trace_slot(worker_state, slot); });
  if (layout.shape <= Shape::kPrimitiveArray) return;
  if (layout.shape == Shape::kReference) return discover_or_trace_referent(worker_state, object, layout);
  scan_array_chunk(worker_state, make_chunk_task(object, 0));
}

void Marker::scan_array_chunk(WorkerState& worker_state, Task task) {
  const Ref array = get_task_object(task);
  const std::size_t chunk_index = (task >> 32) - 1;
  const std::span<Ref> remaining_refs = get_tail_refs(array, layout_of(array)).subspan(chunk_index * kChunkRefs);
  if (remaining_refs.size() > kChunkRefs) worker_state.stack.push_task(make_chunk_task(array, chunk_index + 1));
  for (Ref& element : remaining_refs.first(std::min(kChunkRefs, remaining_refs.size())))
    trace_slot(worker_state, Slot(&element));
}

void Marker::rescan_object(unsigned worker, Ref object, Block range) {
  WorkerState& worker_state = worker_states_[worker];
  const Layout& layout = layout_of(object);
  trace_mirror(worker_state, layout);
  for_each_slot_in_range(range, object, layout, [&](Slot slot) {
    if (layout.shape == Shape::kReference && slot.address() == object.get_slot(kReferentOffset).address()) {
      discover_or_trace_referent(worker_state, object, layout);
    } else if (!mark_bitmap_.is_live(slot.load_raw())) {
      trace_slot(worker_state, slot);
    }
  });
}

void Marker::flush_local_stack(unsigned worker) {
  WorkStack& stack = worker_states_[worker].stack;
  if (stack.empty()) return;
  const std::lock_guard guard(global_mark_stack_lock_);
  while (!stack.empty()) global_mark_stack_.push_back(stack.take_oldest_task());
}

bool Marker::refill_local_stack(WorkStack& stack) {
  const std::lock_guard guard(global_mark_stack_lock_);
  for (std::size_t remaining_count = std::min(global_mark_stack_.size(), kRefillTasks); remaining_count > 0;
       --remaining_count) {
    stack.push_task(global_mark_stack_.back());
    global_mark_stack_.pop_back();
  }
  return !stack.empty();
}

void Marker::run_worker(StealingGroup& group, unsigned worker, base::FunctionRef<bool()> should_continue) {
  WorkerState& worker_state = worker_states_[worker];
  WorkStack& stack = worker_state.stack;
  regions::HeapBitmap& bits = mark_bitmap_.get_bits();
  auto& queue = worker_state.prefetch_queue;
  group.join_group();
  for (unsigned iteration = 1;; ++iteration) {
    while (!queue.is_full() && !stack.empty()) {
      const Task task = stack.pop_task();
      __builtin_prefetch(get_task_object(task).get_address());
      __builtin_prefetch(bits.get_word_address(get_task_object(task).bits), 1);
      queue.push_task(task);
    }
    if (queue.empty()) {
      if (refill_local_stack(stack) || group.find_work(worker, stack, should_continue)) continue;
      return;
    }
    const Task task = queue.pop_task();
    // A pause may have freed a humongous object since it was queued, and then its region has no TAMS.
    if (task >> 32 != 0) {
      scan_array_chunk(worker_state, task);
    } else if (const Ref object = get_task_object(task);
               !mark_bitmap_.is_live(object) && bits.try_set_bit(object.bits)) {
      scan_object(worker_state, object);
    }
    if (iteration % kTasksBetweenChecks != 0) continue;
    group.publish_if_needed(worker, stack);
    if (!should_continue()) break;
  }
  while (!queue.empty()) stack.push_task(queue.pop_task());
  group.leave_group(worker, stack);
  flush_local_stack(worker);
}

bool Marker::drain_mark_stack(base::Nanos deadline) {
  if (!is_drained()) mark_until_deadline(deadline);
  return is_drained();
}

void Marker::mark_until_deadline(base::Nanos deadline) {
  StealingGroup group(pause_worker_count_);
  services_.workers.run_tasks(pause_worker_count_, [&](unsigned worker) {
    run_worker(group, worker, [&] { return deadline == INT64_MAX || base::get_uptime() < deadline; });
  });
}

bool Marker::is_drained() {
  const std::lock_guard guard(global_mark_stack_lock_);
  return global_mark_stack_.empty();
}

std::vector<DiscoveredReferences*> Marker::get_discovered_lists() {
  std::vector<DiscoveredReferences*> lists;
  lists.reserve(worker_states_.size());
  for (WorkerState& worker_state : worker_states_) lists.push_back(&worker_state.discovered);
  return lists;
}

void Marker::find_dead_references(unsigned, std::span<const Ref> references, std::vector<Ref>& dead_references) {
  for (const Ref reference : references) __builtin_prefetch(reference.get_address());
  for (const Ref reference : references) {
    if (!mark_bitmap_.is_live(reference.get_slot(kReferentOffset).load_raw())) dead_references.push_back(reference);
  }
}

void Marker::trace_referents(std::span<const Ref> references) {
  is_discovery_enabled_ = false;
  for (const Ref reference : references) trace_slot(worker_states_[0], reference.get_slot(kReferentOffset));
  flush_local_stack(0);
  drain_mark_stack();
}

bool Marker::has_finalizable_objects() {
  std::vector<Ref> dead_references;
  for (const WorkerState& worker_state : worker_states_)
    find_dead_references(0, worker_state.discovered.final_references, dead_references);
  return !dead_references.empty();
}

void Marker::sweep_roots_and_unload_classes() {
  TESSERA_ASSERT(base::Mutex<base::LockRank::kSafepoint>::is_rank_held() && is_drained());
  const auto blocks = services_.roots.tables.get_all_blocks();
  const unsigned worker_count = services_.workers.compute_worker_count(blocks.size() * sizeof(RootBlock) * 4);
  services_.workers.for_each_item(worker_count, blocks.size(), [&](unsigned, std::size_t index) {
    if (blocks[index]->get_strength() == RootStrength::kStrong) return;
    RootSet::sweep_block(*blocks[index], [&](Slot slot) { return mark_bitmap_.is_live(slot.load_raw()); });
  });
  services_.roots.host.unload_classes();
  services_.reporter.last_complete_marking_time = base::get_uptime();
}

std::size_t Marker::sum_worker_counts(const Region& region, std::uint32_t RegionCounts::* counter) const {
  std::size_t sum = 0;
  for (const WorkerState& worker_state : worker_states_)
    sum += worker_state.region_counts[regions::to_uintptr(region.bottom) >> region_shift_].*counter;
  return sum;
}

std::size_t Marker::count_live_bytes(const Region& region) const {
  return sum_worker_counts(region, &RegionCounts::live_words) << kRefShift;
}

std::size_t Marker::count_incoming_references(const Region& region) const {
  return sum_worker_counts(region, &RegionCounts::incoming_count);
}

}  // namespace tessera::gc
