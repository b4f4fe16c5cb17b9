#include "gc/references/reference_processing.h"

#include <algorithm>

#include "base/clock.h"
#include "gc/config/heap_flags.h"
#include "regions/block.h"

namespace tessera::gc {
namespace {

constexpr std::size_t kBatchSize = 1024;

using ListMember = std::vector<Ref> DiscoveredReferences::*;

// Calls `visit` with the dead references of each batch of `list`.
void for_each_dead_batch(Workers& pool, ReferenceTracer& tracer, ListMember list, unsigned worker_count,
                         base::FunctionRef<void(std::vector<Ref>&)> visit) {
  std::vector<std::span<const Ref>> batches;
  std::size_t reference_count = 0;
  for (const DiscoveredReferences* discovered : tracer.get_discovered_lists()) {
    const std::span<const Ref> references = discovered->*list;
    reference_count += references.size();
    for (std::size_t first_index = 0; first_index < references.size(); first_index += kBatchSize) {
      batches.push_back(references.subspan(first_index, std::min(kBatchSize, references.size() - first_index)));
    }
  }
  const unsigned active_worker_count = std::min<std::size_t>(worker_count, reference_count / kBatchSize + 1);
  pool.for_each_item(*parallel_ref_proc ? active_worker_count : 1, batches.size(),
                     [&](unsigned worker, std::size_t batch_index) {
                       std::vector<Ref> dead_references;
                       tracer.find_dead_references(worker, batches[batch_index], dead_references);
                       visit(dead_references);
                     });
}

}  // namespace

SoftReferencePolicy::SoftReferencePolicy(Host& host, std::size_t free_bytes, bool clear_all) {
  const std::int64_t clock_ms =
      host.advance_soft_reference_clock(static_cast<std::int64_t>(base::to_ms(base::get_uptime())));
  const std::int64_t free_mb = free_bytes / regions::kMiB;
  min_timestamp_ms_ = clear_all ? INT64_MAX : clock_ms - free_mb * *soft_ref_ms_per_mb;
}

void clear_references(PendingReferences& pending_references, std::vector<Ref>& dead_references) {
  // A reference that is already cleared, by the program or because it was discovered twice, is not enqueued.
  std::erase_if(dead_references, [](Ref reference) {
    return __atomic_exchange_n(&reference.get_field<Ref>(kReferentOffset).bits, 0, __ATOMIC_RELAXED) == 0;
  });
  pending_references.add_references(dead_references);
}

void process_references(Workers& pool, PendingReferences& pending_references, ReferenceTracer& tracer,
                        unsigned worker_count) {
  const auto clear_batch = [&](std::vector<Ref>& dead_references) {
    clear_references(pending_references, dead_references);
  };
  for_each_dead_batch(pool, tracer, &DiscoveredReferences::weak_references, worker_count, clear_batch);

  std::vector<Ref> finalizable;
  for_each_dead_batch(pool, tracer, &DiscoveredReferences::final_references, 1, [&](std::vector<Ref>& dead_references) {
    for (const Ref reference : dead_references) {
      const Slot next_slot = reference.get_slot(kReferenceNextOffset);
      if (next_slot.load_raw()) continue;
      next_slot.store_raw(reference);
      finalizable.push_back(reference);
    }
  });
  if (!finalizable.empty()) tracer.trace_referents(finalizable);
  pending_references.add_references(finalizable);

  for_each_dead_batch(pool, tracer, &DiscoveredReferences::phantom_references, worker_count, clear_batch);
}

}  // namespace tessera::gc
