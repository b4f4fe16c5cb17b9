#include "gc/heap/allocation_slow_path.h"

#include <algorithm>
#include <cstring>

#include "gc/allocate/humongous.h"
#include "gc/allocate/tlab.h"
#include "gc/barrier/access.h"
#include "gc/config/heap_flags.h"
#include "gc/config/stress.h"
#include "gc/object/class_ids.h"
#include "gc/object/scan.h"
#include "gc/pause/pause.h"

namespace tessera::gc {
namespace {

using regions::kKiB;

// A TLAB is zeroed at once, so the largest should stay in the L1 cache until it has been used.
constexpr std::size_t kMinTlabBytes = 2 * kKiB;
constexpr std::size_t kMaxTlabBytes = 32 * kKiB;
// A larger object is allocated outside the TLAB, to limit the space wasted by retiring it.
constexpr std::size_t kMaxTlabObjectBytes = kMaxTlabBytes / 8;

bool has_zero_ends(Block block) { return block.start[0] == std::byte{} && block.end[-1] == std::byte{}; }

// Memory that has never been written needs no zeroing, and stays untouched.
void zero_block(const RegionTable& table, Block block) {
  while (block) {
    const Region& region = table.get_region(block.start);
    std::byte* const end = std::min(block.end, region.end);
    if (!region.is_zeroed) std::memset(block.start, 0, end - block.start);
    TESSERA_ASSERT(has_zero_ends({block.start, end}));
    block.start = end;
  }
}

// The header is stored last: a concurrent marker that reads it then reads a valid length.
void initialize_object(Ref object, const AllocationRequest& request) {
  const Shape shape = layout_of(request.header.get_class_id()).shape;
  if (shape != Shape::kInstance && shape != Shape::kReference) {
    __atomic_store_n(&object.get_field<std::int32_t>(kLengthOffset), request.length, __ATOMIC_RELAXED);
  }
  __atomic_store_n(object.get_header_address(), request.header.bits, __ATOMIC_RELEASE);
}

bool refill_tlab(HeapParts& parts, Mutator& self, std::size_t min_bytes) {
  retire_tlab(self);
  self.next_tlab_bytes =
      *resize_tlab ? std::clamp(self.next_tlab_bytes * 2, kMinTlabBytes, kMaxTlabBytes) : kMaxTlabBytes / 2;
  const Block buffer = parts.collector->allocate_buffer(min_bytes, std::max(min_bytes, self.next_tlab_bytes));
  TESSERA_ASSERT(!buffer || (buffer.size() >= min_bytes && buffer.end <= parts.regions.get_region(buffer.start).top));
  zero_block(parts.regions, buffer);
  self.tlab_top = buffer.start;
  self.tlab_end = buffer.end;
  self.acquired_bytes += buffer.size();
  return static_cast<bool>(buffer);
}

// A humongous object is returned as a filler that is not zeroed yet.
Ref try_allocate(HeapParts& parts, Mutator& self, const AllocationRequest& request, bool ignore_soft_limits) {
  const NoSafepointScope no_safepoint;
  const std::size_t bytes = request.bytes;
  if (is_humongous(parts.regions, bytes)) {
    const Block block = parts.collector->allocate_humongous(bytes, ignore_soft_limits);
    if (block) *Ref::at(block.start).get_header_address() = Header::make_initial(kFillerWord).bits;
    self.acquired_bytes += block.size();
    return Ref::at(block.start);
  }
  std::byte* start = nullptr;
  if (*use_tlab && *stress_interval == 0 &&
      bytes <= std::min(kMaxTlabObjectBytes, parts.collector->get_max_tlab_object_bytes())) {
    start = self.try_allocate(bytes);
    if (start == nullptr && refill_tlab(parts, self, bytes)) start = self.try_allocate(bytes);
  }
  if (start == nullptr) {
    const Block block = parts.collector->allocate_object(bytes, ignore_soft_limits);
    if (!block) return {};
    zero_block(parts.regions, block);
    self.acquired_bytes += bytes;
    start = block.start;
  }
  initialize_object(Ref::at(start), request);
  return Ref::at(start);
}

void collect_for_stress(HeapParts& parts, Mutator& self) {
  const std::uint64_t random_value = draw_stress_random() % 32;
  if (random_value < 4 && parts.collector->collect_concurrently(self, Cause::kStress)) return;
  const SafepointScope safepoint_scope(parts, self, "CollectForStress");
  parts.collector->collect({Cause::kStress, random_value == 4 ? Effort::kFull : Effort::kYoung});
}

}  // namespace

// Allocates before the other threads resume, so that null means that the heap is exhausted.
Ref AllocationSlowPath::collect_and_allocate(Mutator& self, const AllocationRequest& request) {
  for (Effort effort = Effort::kYoung;; effort = static_cast<Effort>(static_cast<int>(effort) + 1)) {
    effort = parts_.collector->collect({Cause::kAllocationFailure, effort, request.bytes});
    is_overhead_limit_exceeded_ = parts_.collector->is_overhead_limit_exceeded();
    if (is_overhead_limit_exceeded_) return {};
    const Ref object = try_allocate(parts_, self, request, true);
    if (object || effort == Effort::kLastResort) return object;
  }
}

Ref AllocationSlowPath::allocate_with_retry(Mutator& self, const AllocationRequest& request) {
  for (;;) {
    const std::uint64_t collection_count = parts_.collection_count;
    if (const Ref object = try_allocate(parts_, self, request, false)) return object;
    Ref* root = nullptr;
    {
      const SafepointScope safepoint_scope(parts_, self, "CollectForAllocation",
                                           [&] { return parts_.collection_count == collection_count; });
      if (!safepoint_scope) continue;
      root = new_object_roots_.add_root(collect_and_allocate(self, request));
    }
    const Ref object = *root;
    new_object_roots_.remove_root(root);
    return object;
  }
}

// Zeroing may take seconds, so it runs in the blocked state, with the object pinned.
void AllocationSlowPath::initialize_humongous(Mutator& self, Ref object, const AllocationRequest& request) {
  Region& start_region = parts_.regions.get_region(object.get_address());
  Ref* const root = new_object_roots_.add_root(object);
  ++start_region.pin_count;
  {
    const BlockedScope blocked(self);
    zero_block(parts_.regions, {object.get_address() + kHeaderBytes, object.get_address() + request.bytes});
  }
  --start_region.pin_count;
  new_object_roots_.remove_root(root);
  initialize_object(object, request);
}

Ref AllocationSlowPath::allocate_or_collect(Mutator& self, const AllocationRequest& request) {
  TESSERA_ASSERT(!self.is_blocked && request.bytes % kObjectAlignment == 0 &&
                 is_class_registered(request.header.get_class_id()));
  assert_safepoint_allowed();
  const base::InfallibleAllocationScope infallible;
  if (self.is_poll_requested()) self.block_at_safepoint();
  if (*stress_interval != 0 && ++stress_allocation_count_ % *stress_interval == 0) collect_for_stress(parts_, self);
  parts_.pager.populate_before_allocation(self);
  const Ref object = allocate_with_retry(self, request);
  if (!object) return object;
  if (is_humongous(parts_.regions, request.bytes)) initialize_humongous(self, object, request);
  active_barrier_set->record_allocation(object);
  return object;
}

}  // namespace tessera::gc
