#include "gc/evacuate/evacuation.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <utility>

#include "gc/config/stress.h"
#include "gc/evacuate/copier.h"
#include "gc/roots/root_tasks.h"

namespace tessera::gc {
namespace {

class Evacuation final : ReferenceTracer {
 public:
  Evacuation(Pause& pause, const EvacuationPlan& plan)
      : pause_(pause),
        services_(pause.services),
        plan_(plan),
        soft_policy_(services_.roots.host, services_.reporter.get_free_bytes_after_last_pause(), false) {
    std::size_t bytes = plan.slots.size() * sizeof(RememberedSlot) + (plan.slot_ranges.size() << regions::kCardShift);
    for (const Region* region : plan.regions) {
      TESSERA_ASSERT(region->kind != RegionKind::kFree && !region->has_state(regions::kInCollectionSet));
      region->add_state(regions::kInCollectionSet | (region->is_pinned() ? regions::kPinned : 0));
      if (region->is_humongous()) region->add_state(kCollectedHumongous);
      bytes += region->get_used_range().size();
      is_young_only_ &= region->has_state(regions::kYoung);
    }
    for (const Region* region : plan.reclaim_candidates) region->add_state(regions::kReclaimCandidate);
    pause.event.worker_count = services_.workers.compute_worker_count(bytes);
    const bool inject_failures = draw_stress_percent(*stress_evacuation_failure);
    for (unsigned worker = 0; worker < pause.event.worker_count; ++worker) {
      copiers_.emplace_back(services_.regions, plan, soft_policy_, worker, pause.event.worker_count == 1,
                            inject_failures);
    }
  }

  EvacuationResult run_phases() {
    EvacuationResult result;
    pause_.begin_phase("Evacuate Collection Set");
    trace_live_objects();
    result.copy_time = pause_.begin_phase("Reference Processing");
    process_references(services_.workers, services_.roots.pending_references, *this, copiers_.size());
    sweep_weak_roots();

    pause_.begin_phase("Post Evacuate Collection Set");
    std::vector<Ref> self_forwarded;
    for (Copier& copier : copiers_) {
      copier.retire_plabs();
      result += copier.counts;
      result.young_slots.splice_from(copier.young_slots);
      result.old_target_slots.splice_from(copier.old_target_slots);
      self_forwarded.insert(self_forwarded.end(), copier.self_forwarded_objects.begin(),
                            copier.self_forwarded_objects.end());
    }
    result.retained_regions = retain_regions(self_forwarded);
    for (Region* region : plan_.regions) {
      if (region->is_humongous()) retain_if_reached(*region);
      if (region->has_state(regions::kInCollectionSet)) release_region(*region);
    }
    for (Region* region : plan_.reclaim_candidates) {
      if (region->has_state(regions::kReclaimCandidate)) result.freed_humongous.push_back(release_region(*region));
    }
    services_.roots.update_recent(!is_young_only_);
    return result;
  }

 private:
  void trace_live_objects() {
    std::vector<std::span<const RememberedSlot>> chunks;
    plan_.slots.for_each_chunk([&](std::span<const RememberedSlot> chunk) { chunks.push_back(chunk); });
    std::atomic<std::size_t> next_chunk = 0;
    std::atomic<std::size_t> next_range = 0;
    RootTasks roots(services_.roots, {.dirty_only = is_young_only_, .include_weak_in_marking = true});
    StealingGroup group(copiers_.size());
    services_.workers.run_tasks(copiers_.size(), [&](unsigned worker) {
      Copier& copier = copiers_[worker];
      group.join_group();
      roots.visit_roots([&](Slot slot) { copier.enqueue_root(slot); });
      for (std::size_t chunk = next_chunk++; chunk < chunks.size(); chunk = next_chunk++) {
        copier.enqueue_remembered_slots(chunks[chunk]);
        copier.drain_stack(group);
      }
      for (auto ranges = claim_batch(plan_.slot_ranges, next_range, 64); !ranges.empty();
           ranges = claim_batch(plan_.slot_ranges, next_range, 64)) {
        for (const Block range : ranges) copier.enqueue_slot_range(range, plan_.remember_slot_ranges);
        copier.drain_stack(group);
      }
      copier.drain_and_steal(group);
    });
  }

  std::vector<DiscoveredReferences*> get_discovered_lists() override {
    std::vector<DiscoveredReferences*> lists;
    lists.reserve(copiers_.size());
    for (Copier& copier : copiers_) lists.push_back(&copier.discovered);
    return lists;
  }

  void find_dead_references(unsigned worker, std::span<const Ref> references,
                            std::vector<Ref>& dead_references) override {
    for (const Ref reference : references)
      __builtin_prefetch(reference.get_slot(kReferentOffset).load_raw().get_address());
    for (const Ref reference : references) {
      if (!copiers_[worker].update_referent(reference)) dead_references.push_back(reference);
    }
  }

  void trace_referents(std::span<const Ref> references) override {
    for (Copier& copier : copiers_) copier.disable_discovery();
    for (const Ref reference : references) copiers_[0].enqueue_referent(reference);
    StealingGroup group(copiers_.size());
    group.join_group();  // for worker 0, the caller, before the other workers can observe termination
    services_.workers.run_tasks(copiers_.size(), [&](unsigned worker) {
      if (worker != 0) group.join_group();
      copiers_[worker].drain_and_steal(group);
    });
  }

  void sweep_weak_roots() {
    const auto blocks =
        is_young_only_ ? services_.roots.tables.get_dirty_blocks() : services_.roots.tables.get_all_blocks();
    const unsigned worker_count = std::min<std::size_t>(copiers_.size(), blocks.size() / 128 + 1);
    services_.workers.for_each_item(worker_count, blocks.size(), [&](unsigned worker, std::size_t index) {
      if (blocks[index]->get_strength() != RootStrength::kWeak) return;
      RootSet::sweep_block(*blocks[index], [&](Slot slot) { return copiers_[worker].update_weak_root(slot); });
    });
  }

  // Makes each region with self-forwarded objects old, and writes fillers between these objects.
  std::vector<Region*> retain_regions(std::vector<Ref>& self_forwarded) {
    std::ranges::sort(self_forwarded, {}, &Ref::bits);
    std::vector<Region*> regions;
    for (auto it = self_forwarded.begin(); it != self_forwarded.end();) {
      Region& region = *regions.emplace_back(&services_.regions.get_region(it->get_address()));
      std::byte* end = region.bottom;
      for (; it != self_forwarded.end() && it->get_address() < region.end; ++it) {
        write_and_record_filler({end, it->get_address()}, plan_.object_starts);
        *it->get_header_address() &= ~Header::kSelfForwarded;
        end = it->get_address() + get_object_bytes(*it);
        if (plan_.object_starts != nullptr) plan_.object_starts->record_object({it->get_address(), end});
      }
      services_.regions.set_top(region, end);
      services_.regions.set_region_kind(region, RegionKind::kOld);
      services_.regions.invalidate_older_slots(region);
    }
    return regions;
  }

  static void retain_if_reached(const Region& humongous_start) {
    const Ref object = Ref::at(humongous_start.bottom);
    if ((object.get_header().bits & Header::kSelfForwarded) == 0) return;
    *object.get_header_address() &= ~Header::kSelfForwarded;
    humongous_start.set_state(regions::kYoung);
  }

  Block release_region(Region& region) {
    services_.mark_bitmap.clear_top_at_mark_start(region);
    return services_.regions.release_region(region);
  }

  Pause& pause_;
  TracingServices& services_;
  const EvacuationPlan& plan_;
  const SoftReferencePolicy soft_policy_;
  bool is_young_only_ = true;
  std::deque<Copier> copiers_;
};

}  // namespace

std::size_t EvacuationCounts::get_young_live_bytes() const {
  return std::reduce(source_bytes.begin(), source_bytes.end());
}
std::size_t EvacuationCounts::get_survived_bytes() const {
  return std::reduce(survivor_bytes.begin(), survivor_bytes.end());
}

EvacuationCounts& EvacuationCounts::operator+=(const EvacuationCounts& other) {
  for (std::size_t age = 0; age < survivor_bytes.size(); ++age) {
    survivor_bytes[age] += other.survivor_bytes[age];
    source_bytes[age] += other.source_bytes[age];
  }
  old_bytes += other.old_bytes;
  self_forwarded_bytes += other.self_forwarded_bytes;
  objects += other.objects;
  reference_count += other.reference_count;
  live_slot_count += other.live_slot_count;
  survivors_overflowed |= other.survivors_overflowed;
  failed |= other.failed;
  return *this;
}

EvacuationResult evacuate(Pause& pause, const EvacuationPlan& plan) {
  EvacuationResult result = Evacuation(pause, plan).run_phases();
  pause.event.evacuation_failed = result.failed;
  pause.record_copied_bytes(result.get_young_live_bytes() + result.old_bytes - result.self_forwarded_bytes);
  pause.event.promoted_bytes = result.get_promoted_bytes();
  pause.event.ages = result.survivor_bytes;
  return result;
}

}  // namespace tessera::gc
