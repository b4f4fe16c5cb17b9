// ParNew: Serial, with the young generation copied by ParallelGCThreads workers.
#include "gc/generational/generational_collector.h"

namespace tessera::gc {
namespace {

BoolFlag use_parnew("UseParNewGC", false, "Copy the young generation in parallel, and compact the old on one thread");

const CollectorRegistration registration({
    .name = "ParNew",
    .selected = use_parnew,
    .barrier = BarrierKind::kCard,
    .make = [](HeapParts& parts) -> std::unique_ptr<Collector> {
      return std::make_unique<GenerationalCollector>(parts, 1);
    },
    .pools = {"Par Eden Space", "Par Survivor Space", "Tenured Gen"},
    .bean_names = {"ParNew", "MarkSweepCompact"},
    .young_log_name = "ParNew",
    .old_log_name = "Tenured",
    .log_dialect = LogDialect::kParNew,
    .has_byte_quotas = true,
});

}  // namespace
}  // namespace tessera::gc
