// The allocation slow path, for an object that does not fit the TLAB.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "gc/heap_parts.h"

namespace tessera::gc {

struct AllocationRequest {
  Header header;
  std::size_t bytes;
  std::int32_t length;
};

class AllocationSlowPath {
 public:
  explicit AllocationSlowPath(HeapParts& parts)
      : parts_(parts), new_object_roots_(parts.roots.tables.make_table(RootStrength::kStrong)) {}

  // As Heap::allocate_slow.
  Ref allocate_or_collect(Mutator& self, const AllocationRequest& request);

  bool is_over_overhead_limit() const { return is_overhead_limit_exceeded_; }
  std::uint64_t get_stress_allocation_count() const { return stress_allocation_count_; }
  const RootTable& get_new_object_roots() const { return new_object_roots_; }

 private:
  Ref collect_and_allocate(Mutator& self, const AllocationRequest& request);
  Ref allocate_with_retry(Mutator& self, const AllocationRequest& request);
  void initialize_humongous(Mutator& self, Ref object, const AllocationRequest& request);

  HeapParts& parts_;
  // Keeps a new object alive while its thread is still inside allocate_slow.
  RootTable& new_object_roots_;
  std::atomic<std::uint64_t> stress_allocation_count_ = 0;
  std::atomic<bool> is_overhead_limit_exceeded_ = false;  // for the last failed allocation
};

}  // namespace tessera::gc
