// Distributes all kinds of root among the workers of a pause. Each slot is visited once.
#pragma once

#include <algorithm>
#include <atomic>
#include <span>

#include "gc/roots/root_registry.h"
#include "gc/workers/workers.h"

namespace tessera::gc {

// Threads, strong tables and pending references are always roots.
struct RootScope {
  bool dirty_only = false;  // skip roots that refer to no young region and none with a remembered set
  bool include_weak_in_marking = false;
  bool include_weak = false;
  bool include_running_classes = false;
};

class RootTasks {
 public:
  RootTasks(RootRegistry& roots, RootScope scope)
      : host_(roots.host),
        scope_(scope),
        mutators_(roots.safepoints.get_mutators()),
        blocks_(scope.dirty_only ? roots.tables.get_dirty_blocks() : roots.tables.get_all_blocks()),
        pending_references_(roots.pending_references.get_slots(scope.dirty_only)) {}

  // Calls visit(Slot) for non-null roots, until all tasks are claimed.
  template <class Visit>
  void visit_roots(Visit&& visit) {
    VisitorSink<Visit> sink(visit);
    for (std::size_t index = next_mutator_++; index < mutators_.size(); index = next_mutator_++) {
      host_.scan_roots(*mutators_[index], sink);
      if (scope_.include_running_classes) host_.scan_running_classes(*mutators_[index], sink);
      sink.flush_batch();
    }
    const auto visit_slots = [&](std::span<Ref> slots) {
      for (Ref& root : slots) {
        if (root) visit(Slot(&root));
      }
    };
    for (auto batch = claim_batch(blocks_, next_block_, 16); !batch.empty();
         batch = claim_batch(blocks_, next_block_, 16)) {
      for (RootBlock* block : batch) {
        if (is_strength_included(block->get_strength())) visit_slots(block->slots);
      }
    }
    for (auto batch = claim_batch(pending_references_, next_pending_, 1024); !batch.empty();
         batch = claim_batch(pending_references_, next_pending_, 1024)) {
      visit_slots(batch);
    }
  }

 private:
  template <class Visit>
  struct VisitorSink final : RootSink {
    explicit VisitorSink(Visit& visit) : visit(visit) {}
    void process_batch(Ref* const* slots, unsigned slot_count) override {
      for (Ref* root : std::span(slots, slot_count)) visit(Slot(root));
    }
    Visit& visit;
  };

  bool is_strength_included(RootStrength strength) const {
    return strength == RootStrength::kStrong ||
           (strength == RootStrength::kWeak ? scope_.include_weak : scope_.include_weak_in_marking);
  }

  Host& host_;
  const RootScope scope_;
  const std::span<Mutator* const> mutators_;
  const std::span<RootBlock* const> blocks_;
  const std::span<Ref> pending_references_;
  std::atomic<std::size_t> next_mutator_ = 0;
  std::atomic<std::size_t> next_block_ = 0;
  std::atomic<std::size_t> next_pending_ = 0;
};

}  // namespace tessera::gc
