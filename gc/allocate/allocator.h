// The source of allocation buffers: the mutators' TLABs and the evacuation workers' PLABs.
#pragma once

#include "base/mutex.h"
#include "gc/allocate/object_starts.h"
#include "regions/region_table.h"

namespace tessera::gc {

// Thread-safe.
class Allocator {
 public:
  virtual ~Allocator() = default;
  // Returns between `min_bytes` and `requested_bytes` within one region, or an empty block.
  virtual Block allocate(std::size_t min_bytes, std::size_t requested_bytes) = 0;
  // Takes back the unused end of a block. Its region stays parsable.
  virtual void return_unused(Block unused) = 0;
};

// Fills regions of one kind from bottom to top, until a budget in bytes is exhausted.
class BumpAllocator final : public Allocator {
 public:
  BumpAllocator(regions::RegionTable& table, regions::RegionKind kind, ObjectStartTable* object_starts = nullptr)
      : table_(table), kind_(kind), object_starts_(object_starts) {}

  Block allocate(std::size_t min_bytes, std::size_t requested_bytes) override;
  void return_unused(Block unused) override;

  void set_budget(std::size_t bytes);
  // Takes `bytes` from the budget for memory that is allocated elsewhere. False if the budget is smaller.
  bool try_charge_budget(std::size_t bytes);
  // The next block comes from `region`, or from a new one.
  void restart(regions::Region* region = nullptr) { current_region_ = region; }
  const regions::Region* get_current_region() const { return current_region_; }

 private:
  regions::RegionTable& table_;
  const regions::RegionKind kind_;
  ObjectStartTable* const object_starts_;
  base::Mutex<base::LockRank::kAllocator> lock_;
  regions::Region* current_region_ = nullptr;
  std::size_t budget_bytes_ = SIZE_MAX;
};

}  // namespace tessera::gc
