// A collector for tests, which never collects. Its barriers cover what the audit collector's do not: inline rules, side
// metadata in a filter, and the default implementations of BarrierSet.
#include <cstddef>

#include "gc/allocate/allocator.h"
#include "gc/barrier/basic_barrier_set.h"
#include "gc/heap_parts.h"
#include "gc/object/ref.h"
#include "regions/side_metadata.h"
#include "tests/vm/barriers/probe.h"

namespace tessera::gc {
namespace {

using enum BarrierOperand;

struct CountingThreadState {
  std::uint8_t* stored_objects = nullptr;
  Ref entry{};
  BarrierBuffer<Ref> buffer{&entry, &entry + 1};  // every append flushes it
};

constexpr BarrierTable kStoredObjects{offsetof(CountingThreadState, stored_objects), kRefShift};
constexpr std::size_t kBuffer = offsetof(CountingThreadState, buffer);

// Only the loads of objects that have passed through the store barrier take the slow path.
constexpr BarrierCondition kIsStoredObject =
    require_all(is_non_null(kValue), has_table_bits(kStoredObjects, kValue, 1));
constexpr BarrierRule kMarkValue{require_all(is_non_null(kValue)), set_table_entry(kStoredObjects, kValue, 1)};

constexpr FastPaths kCountValues{
    .load_filter = kIsStoredObject,
    .store_rules = {kMarkValue, {.action = append_reference(kBuffer, kValue)}},
};
constexpr FastPaths kCountOverwrittenValues{
    .load_filter = kIsStoredObject,
    .store_rules = {kMarkValue, {.action = append_reference(kBuffer, kPrevious)}},
};
// The equivalent of the upgrade step from kCustom in CHANGELOG.md.
constexpr FastPaths kCountInSlowPaths{.load_filter = require_all(kAlways), .store_filter = require_all(kAlways)};

void count_access(Counter counter, Ref object) {
  if (std::int64_t* const counters = find_probe_counters(object)) ++counters[counter];
}

template <const FastPaths& kPaths>
class CountingBarrierSet final : public BasicBarrierSet<CountingThreadState, kPaths> {
 public:
  explicit CountingBarrierSet(Block heap) : stored_objects_(heap) {}

  Ref load_ref_slow(Mutator& /*self*/, Slot slot) override {
    const Ref object = slot.load_raw();
    count_access(kLoad, object);
    return object;
  }
  void apply_store_barrier_slow(Mutator& /*self*/, Slot /*slot*/, Ref previous, Ref /*value*/) override {
    count_access(kStore, previous);
  }
  void flush_thread(Mutator& thread) override {
    CountingThreadState& state = this->get_thread_state(thread);
    if (state.buffer.next == state.buffer.end) count_access(kStore, *--state.buffer.next);
  }

 private:
  void initialize_thread_state(CountingThreadState& state) override {
    state.stored_objects = stored_objects_.get_biased_base();
  }

  regions::PerObject<std::uint8_t> stored_objects_;
};

BoolFlag use_counting("UseCountingGC", false, "Count reference accesses, and never collect");
IntFlag counting_variant("CountingVariant", 0, {0, 2}, "The store barrier: inline rules, shared stub or slow path",
                         {.collectors = "Counting"});

std::unique_ptr<BarrierSet> make_counting_barrier_set(Block heap) {
  if (*counting_variant == 0) return std::make_unique<CountingBarrierSet<kCountValues>>(heap);
  if (*counting_variant == 1) return std::make_unique<CountingBarrierSet<kCountOverwrittenValues>>(heap);
  return std::make_unique<CountingBarrierSet<kCountInSlowPaths>>(heap);
}

class CountingCollector final : public Collector {
 public:
  explicit CountingCollector(HeapParts& parts)
      : Collector(parts),
        barrier_set_(make_counting_barrier_set(parts.regions.get_heap_range())),
        space_(parts.regions, RegionKind::kOld) {
    space_.set_budget(parts.regions.max_bytes());
  }

  BarrierSet& get_barrier_set() override { return *barrier_set_; }
  Block allocate_buffer(std::size_t min_bytes, std::size_t requested_bytes) override {
    return space_.allocate(min_bytes, requested_bytes);
  }
  Effort collect(const Request& /*request*/) override { return Effort::kLastResort; }
  Sizing sizing() const override { return {}; }

 private:
  const std::unique_ptr<BarrierSet> barrier_set_;
  BumpAllocator space_;
};

const CollectorRegistration registration({
    .name = "Counting",
    .selected = use_counting,
    .make = make_collector<CountingCollector>,
});

}  // namespace
}  // namespace tessera::gc
