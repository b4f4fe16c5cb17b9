// Serial: both generations are collected on the thread that requested the collection.
#include "gc/generational/generational_collector.h"

namespace tessera::gc {
namespace {

BoolFlag use_serial("UseSerialGC", false, "Copy the young generation and compact the old, on one thread");

const CollectorRegistration registration({
    .name = "Serial",
    .selected = use_serial,
    .barrier = BarrierKind::kCard,
    .make = [](HeapParts& parts) -> std::unique_ptr<Collector> {
      return std::make_unique<GenerationalCollector>(parts, 1);
    },
    .young_log_name = "DefNew",
    .old_log_name = "Tenured",
    .adjust_flags = [] { parallel_gc_threads.set_ergonomic_value(1); },
    .log_dialect = LogDialect::kSerial,
    .has_byte_quotas = true,
});

}  // namespace
}  // namespace tessera::gc
