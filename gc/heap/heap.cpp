#include "gc/heap/heap.h"

#include <format>
#include <functional>
#include <system_error>

#include "base/native_resources.h"
#include "gc/barrier/access.h"
#include "gc/config/command_line.h"
#include "gc/config/heap_flags.h"
#include "gc/config/stress.h"
#include "gc/heap/allocation_slow_path.h"
#include "gc/listeners/concurrent_log.h"
#include "gc/listeners/event_log.h"
#include "gc/listeners/text_log.h"
#include "gc/log/log.h"
#include "gc/pause/pause.h"
#include "gc/verify/verifier.h"

namespace tessera::gc {
namespace {

LogTags stress_log("gc,verify");

std::unique_ptr<HeapParts> make_parts(Host& host) {
  finish_options();
  const CollectorDescription& description = select_collector();
  if (description.adjust_flags != nullptr) description.adjust_flags();
  apply_heap_ergonomics();
  restart_stress_sequence();
  base::InfallibleAllocationScope::replenish_reserve();
  try {
    auto parts = std::make_unique<HeapParts>(host, description);
    parts->collector = description.make(*parts);
    install_barrier_set(parts->collector->get_barrier_set());
    parts->reporter.set_pool_meter(std::bind_front(&Collector::measure_pools, parts->collector.get()));
    return parts;
  } catch (const std::system_error& error) {
    throw FlagError(std::format("Could not reserve enough space for {}KB object heap: {}", *max_heap_size >> 10,
                                error.code().message()));
  }
}

}  // namespace

std::unique_ptr<Heap> Heap::create_heap(Host& host) { return std::unique_ptr<Heap>(new Heap(host)); }

Heap::Heap(Host& host) : parts_(make_parts(host)), slow_path_(std::make_unique<AllocationSlowPath>(*parts_)) {
  report_flags(parts_->description.name);
  parts_->reporter.set_sizing(parts_->collector->sizing());
  parts_->reporter.adopt_listener(make_concurrent_log(parts_->description));
  parts_->reporter.adopt_listener(
      make_text_log(parts_->description, parts_->regions.get_heap_range(), parts_->reporter, host));
  if (!event_log_file->empty()) {
    parts_->reporter.adopt_listener(make_event_log(parts_->description, *parts_->collector, parts_->reporter));
  }
  parts_->pager.on_pause_end();
  parts_->collector->start_threads();
}

Heap::~Heap() {
  parts_->collector->stop_threads();
  shut_down();
}

void Heap::shut_down() {
  if (*stress_interval != 0 && stress_log.is_enabled(LogLevel::kDebug)) {
    stress_log.write_line(
        std::format("GCStressInterval counted {} allocations", slow_path_->get_stress_allocation_count()),
        LogLevel::kDebug);
  }
  parts_->reporter.shut_down();
}

void Heap::attach_mutator(Mutator& self) { parts_->attach_thread(self, ThreadRole::kMutator); }
void Heap::detach_mutator(Mutator& self) { parts_->detach_thread(self); }

Ref Heap::allocate_slow(Mutator& self, Header header, std::size_t bytes, std::int32_t length) {
  return slow_path_->allocate_or_collect(self, {header, bytes, length});
}

bool Heap::is_overhead_limit_exceeded() const { return slow_path_->is_over_overhead_limit(); }

void Heap::collect_garbage(Mutator& self, Cause cause) {
  assert_safepoint_allowed();
  if (cause == Cause::kSystemGc && *disable_explicit_gc) return;
  const bool is_concurrent =
      cause == Cause::kMetadataThreshold || (cause == Cause::kSystemGc && *explicit_gc_invokes_concurrent);
  if (is_concurrent && parts_->collector->collect_concurrently(self, cause)) return;
  const SafepointScope safepoint_scope(*parts_, self, "CollectFull");
  parts_->collector->collect({cause, cause == Cause::kMetadataClearSoft ? Effort::kLastResort : Effort::kFull});
}

void Heap::pin_object(Ref object) { ++parts_->regions.get_region(object.get_address()).pin_count; }
void Heap::unpin_object(Ref object) {
  TESSERA_ASSERT(parts_->regions.get_region(object.get_address()).is_pinned());
  --parts_->regions.get_region(object.get_address()).pin_count;
}

RootTable& Heap::make_root_table(RootStrength strength) { return parts_->roots.tables.make_table(strength); }

Ref Heap::take_pending_references(Mutator& self) { return parts_->roots.pending_references.take_reference_list(self); }
bool Heap::has_pending_references() const { return !parts_->roots.pending_references.empty(); }

std::size_t Heap::get_used_bytes() const { return parts_->reporter.take_heap_snapshot().get_used_bytes(); }
std::size_t Heap::get_committed_bytes() const { return parts_->reporter.take_heap_snapshot().get_committed_bytes(); }
std::size_t Heap::get_initial_bytes() const { return *initial_heap_size; }
std::size_t Heap::get_max_bytes() const { return parts_->reporter.get_usable_bytes(); }
unsigned Heap::get_pool_count() const { return parts_->reporter.get_pool_count(); }
PoolStatus Heap::get_pool_status(unsigned pool) const { return parts_->reporter.get_pool_status(pool); }
void Heap::reset_peak_usage(unsigned pool) { parts_->reporter.reset_peak(pool); }
BeanStatus Heap::get_bean_status(Bean bean) const { return parts_->reporter.get_bean_status(bean); }
base::Nanos Heap::get_last_complete_marking_time() const { return parts_->reporter.last_complete_marking_time; }
const char* Heap::get_collector_name() const { return parts_->description.name; }
bool Heap::contains_address(const void* address) const { return parts_->regions.get_heap_range().contains(address); }
void Heap::add_listener(Listener& listener) { parts_->reporter.add_listener(listener); }

const char* Heap::get_phase_name() const {
  if (const char* const phase = parts_->reporter.phase) return phase;
  const char* const concurrent_phase = parts_->reporter.concurrent_phase;
  return concurrent_phase != nullptr ? concurrent_phase : "idle";
}

void Heap::for_each_stopped_mutator(base::FunctionRef<void(Mutator&)> visit) const {
  TESSERA_ASSERT(parts_->safepoint_scope != nullptr);
  for (Mutator* mutator : parts_->safepoints.get_mutators()) visit(*mutator);
}

VmOperationScope::VmOperationScope(Heap& heap, Mutator& self, const char* operation)
    : parts_(heap.get_parts()),
      new_object_roots_(heap.slow_path_->get_new_object_roots()),
      safepoint_scope_(std::make_unique<SafepointScope>(parts_, self, operation)) {}

VmOperationScope::~VmOperationScope() = default;

void VmOperationScope::for_each_strong_root(base::FunctionRef<void(Ref)> visit) const {
  for (const RootBlock* block : parts_.roots.tables.get_all_blocks()) {
    if (block->get_strength() != RootStrength::kStrong || block->table == &new_object_roots_) continue;
    for (const Ref object : block->slots) {
      if (object) visit(object);
    }
  }
}

void VmOperationScope::for_each_object(base::FunctionRef<void(Ref)> visit) const {
  for_each_reachable_object(parts_.regions, parts_.roots, *parts_.collector, visit);
}

}  // namespace tessera::gc
