// Epsilon: allocates until the heap is full and never collects. It is the baseline for the cost of collecting at all.
#include "gc/allocate/allocator.h"
#include "gc/heap_parts.h"

namespace tessera::gc {
namespace {

class Epsilon final : public Collector {
 public:
  explicit Epsilon(HeapParts& parts) : Collector(parts), space_(parts.regions, RegionKind::kOld) {
    space_.set_budget(*max_heap_size);
  }

  Block allocate_buffer(std::size_t min_bytes, std::size_t requested_bytes) override {
    return space_.allocate(min_bytes, requested_bytes);
  }
  Block allocate_humongous(std::size_t bytes, bool ignore_soft_limits) override {
    return space_.try_charge_budget(bytes) ? Collector::allocate_humongous(bytes, ignore_soft_limits) : Block{};
  }
  Effort collect(const Request&) override { return Effort::kLastResort; }
  Sizing sizing() const override { return {.max = {-1, -1, static_cast<std::int64_t>(*max_heap_size)}}; }

 private:
  BumpAllocator space_;
};

BoolFlag use_epsilon("UseEpsilonGC", false, "Never collect", {.kind = FlagKind::kExperimental});

const CollectorRegistration registration({
    .name = "Epsilon",
    .selected = use_epsilon,
    .barrier = BarrierKind::kNone,
    .make = make_collector<Epsilon>,
    .pools = {nullptr, nullptr, "Epsilon Heap"},
    .bean_names = {nullptr, "Epsilon Heap"},
    .adjust_flags = [] { parallel_gc_threads.set_ergonomic_value(1); },
    .log_dialect = LogDialect::kEpsilon,
    .has_byte_quotas = true,
});

}  // namespace
}  // namespace tessera::gc
