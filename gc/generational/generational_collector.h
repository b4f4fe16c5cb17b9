// The two generations that Serial, ParNew, Parallel and CMS share: eden and two survivor spaces that are evacuated, an
// old generation that is compacted, and a card table for old-to-young references. A space is a quota in bytes.
//
// A full collection makes every object old. Live data beyond the old generation's limit is then charged to eden and one
// survivor space, is reported there, and prevents young collections.
#pragma once

#include <atomic>

#include "base/average.h"
#include "gc/generational/cards.h"
#include "gc/generational/young_humongous.h"

namespace tessera::gc {

class GenerationalCollector : public Collector {
 public:
  GenerationalCollector(HeapParts& parts, unsigned compaction_worker_count);

  Block allocate_buffer(std::size_t min_bytes, std::size_t requested_bytes) override {
    return eden_allocator_.allocate(min_bytes, requested_bytes);
  }
  Block allocate_object(std::size_t bytes, bool ignore_soft_limits) override {
    return allocate_outside_tlab(bytes, ignore_soft_limits);
  }
  Block allocate_humongous(std::size_t bytes, bool ignore_soft_limits) override {
    return allocate_outside_tlab(bytes, ignore_soft_limits);
  }
  Effort collect(const Request& request) override;
  Sizing sizing() const override;
  std::size_t get_max_tlab_object_bytes() const override { return pretenure_threshold_bytes_; }
  std::uint8_t* get_card_base() const override { return cards_.table.get_biased_base(); }
  std::unique_ptr<SlotCheck> make_slot_check() override { return cards_.make_slot_check(); }

 protected:
  struct SpaceSizes {
    std::size_t eden_bytes = 0;
    std::size_t survivor_bytes = 0;  // each of the two
    std::size_t old_bytes = 0;

    std::size_t get_young_bytes() const { return eden_bytes + 2 * survivor_bytes; }
  };

  // The old generation's allocator, by default a bump allocator.
  virtual Allocator& get_old_allocator(std::size_t budget_bytes);
  // The bytes that old objects, including humongous ones, use of their quota.
  virtual std::size_t get_old_used_bytes() const;
  virtual RememberedSet collect_old_to_young_slots() { return cards_.collect_dirty_slots(false, nullptr); }
  // A humongous object was allocated in the old generation or promoted. Any thread may call it.
  virtual void on_old_humongous(Region& /*start*/) {}
  // If eden is full, a larger object is allocated in the old generation instead of causing a collection.
  virtual std::size_t get_old_fallback_threshold() const { return sizes_.eden_bytes; }
  // These may change `sizes_` and `tenuring_threshold_`.
  virtual void on_young_collection_end(Pause& /*pause*/, const EvacuationResult& /*result*/) {}
  virtual void on_full_collection_start(Pause& /*pause*/) {}
  virtual void on_full_collection_end(Pause& /*pause*/, Region* emptiest_region) {
    old_allocator_.restart(emptiest_region);
  }

  std::size_t get_old_humongous_bytes() const;
  // Whether the predicted promotion of a young collection fits the old generation.
  bool is_promotion_safe() const;
  // False if a full collection must follow.
  bool collect_young(Cause cause);
  // Sizes the old generation by the free ratios, for its usage plus `bytes`, and the young one in proportion.
  virtual void resize_generations(std::size_t bytes);
  // Sets the heap capacity and eden's budget from `sizes_`.
  void apply_space_sizes();
  // Divides `capacity_bytes` by NewRatio and SurvivorRatio, within NewSize and MaxNewSize.
  static SpaceSizes compute_space_sizes(std::size_t capacity_bytes);

  CardRememberedSet cards_;
  const SpaceSizes max_sizes_;
  SpaceSizes sizes_;
  unsigned tenuring_threshold_;
  std::size_t pretenure_threshold_bytes_;
  base::DecayingAverage promoted_bytes_{0};

 private:
  std::size_t get_usable_bytes() const { return *max_heap_size - max_sizes_.survivor_bytes; }
  std::size_t get_eden_budget(std::size_t reserve_bytes) const;
  Block allocate_outside_tlab(std::size_t bytes, bool ignore_soft_limits);
  Block allocate_young(std::size_t bytes, bool ignore_soft_limits);
  Block allocate_old(std::size_t bytes, std::size_t limit_bytes);
  void collect_full(const Request& request);

  BumpAllocator eden_allocator_;
  YoungHumongousObjects young_humongous_;
  BumpAllocator old_allocator_;
  const unsigned compaction_worker_count_;
  bool is_after_last_resort_ = false;
  std::atomic<std::size_t> pending_old_bytes_ = 0;  // of allocations in progress
};

}  // namespace tessera::gc
