// One worker of an evacuation: the copying loop.
#pragma once

#include <span>
#include <vector>

#include "gc/evacuate/evacuation.h"
#include "gc/references/reference_processing.h"
#include "gc/workers/work_stack.h"

namespace tessera::gc {

// The state of a young humongous object's first region during an evacuation. No other region has both kYoung and
// kHasRememberedSet.
inline constexpr unsigned kCollectedHumongous =
    regions::kYoung | regions::kHasRememberedSet | regions::kInCollectionSet | regions::kPinned;

class alignas(64) Copier {
 public:
  Copier(RegionTable& table, const EvacuationPlan& plan, const SoftReferencePolicy& soft_policy, unsigned worker,
         bool is_single_worker, bool inject_failures);

  // These four enqueue tasks, which drain_stack processes.
  void enqueue_root(Slot slot);
  void enqueue_remembered_slots(std::span<const RememberedSlot> slots);
  void enqueue_slot_range(Block range, bool should_remember);
  void enqueue_referent(Ref reference);
  void drain_stack(StealingGroup& group);
  // Drains, and steals until every worker is done.
  void drain_and_steal(StealingGroup& group);

  // After the trace: returns whether the object in the slot was reached, and if so updates the slot to its forwardee.
  bool update_weak_root(Slot slot);
  bool update_referent(Ref reference);

  void disable_discovery() { is_discovery_enabled_ = false; }
  // Returns the unused ends of the PLABs to their allocators.
  void retire_plabs();

  EvacuationCounts counts;
  DiscoveredReferences discovered;
  RememberedSet young_slots;
  RememberedSet old_target_slots;
  std::vector<Ref> self_forwarded_objects;

 private:
  struct Plab {
    Allocator* allocator;
    std::byte* top = nullptr;
    std::byte* end = nullptr;
    std::size_t next_bytes = 0;
    std::size_t min_failed_bytes = SIZE_MAX;
  };

  void visit_slot(Slot slot, bool is_from_old);
  void record_external_target(Slot slot, Ref target, bool is_from_old);
  void process_slot_task(Task task);
  Ref copy_object(Ref object, Header header, unsigned state);
  Ref self_forward(Ref object, Header header, std::size_t bytes);
  void scan_object(Ref object, const Layout& layout, bool is_old);
  void scan_referent_or_tail(Ref object, const Layout& layout, bool is_old);
  void scan_array_chunks(Task task);
  void undo_allocation(Plab& plab, Block block);
  std::byte* allocate_in_plab(Plab& plab, std::size_t bytes);
  std::byte* allocate_slow(Plab& plab, std::size_t bytes);
  bool try_install_header(Ref object, Header& expected, Header replacement) const;

  WorkStack stack_;
  Plab survivor_plab_;
  Plab old_plab_;
  const unsigned tenuring_threshold_;
  ObjectStartTable* const object_starts_;
  RegionTable& table_;
  const SoftReferencePolicy& soft_policy_;
  const regions::Epoch epoch_;
  const unsigned worker_;
  const bool is_single_worker_;
  const bool inject_failures_;
  bool is_discovery_enabled_ = true;
};

}  // namespace tessera::gc
