#include "gc/evacuate/copier.h"

#include <algorithm>
#include <cstring>

#include "gc/config/stress.h"
#include "gc/object/scan.h"

namespace tessera::gc {
namespace {

using regions::kHasRememberedSet;
using regions::kInCollectionSet;
using regions::kPinned;
using regions::kReclaimCandidate;
using regions::kYoung;

constexpr unsigned kPrefetchDistance = 16;
constexpr std::size_t kMinPlabBytes = 2 * regions::kKiB;
constexpr std::size_t kMaxPlabBytes = 64 * regions::kKiB;
constexpr std::size_t kMaxPlabObjectBytes = kMaxPlabBytes / 16;

// A task is a slot's address, with kFromOld if the slot must be remembered; or it is a range of chunks of an array: the
// array in the high half, then the first chunk's index and log2 of the chunk count.
constexpr Task kFromOld = 1;
constexpr Task kArrayChunks = 2;
constexpr std::size_t kChunkRefs = 256;

Task make_slot_task(Slot slot, bool is_from_old) {
  return regions::to_uintptr(slot.address()) | (is_from_old ? kFromOld : 0);
}
Slot get_task_slot(Task task) { return Slot(reinterpret_cast<Ref*>(task & ~kFromOld)); }
Task make_chunks_task(Ref array, std::size_t first_chunk, unsigned log_count) {
  return Task{array.bits} << 32 | first_chunk << 8 | log_count << 2 | kArrayChunks;
}

// A forwarding header holds the forwardee in bits 41..10.
Header make_forwarding_header(Header header, Ref forwardee) {
  return {header.bits >> Header::kClassShift << Header::kClassShift | Task{forwardee.bits} << Header::kPayloadShift |
          Header::kForwarded};
}

// Null if the object has not been reached yet.
Ref get_forwardee(Ref object, Header header) {
  if ((header.bits & Header::kForwarded) != 0)
    return {static_cast<std::uint32_t>(header.bits >> Header::kPayloadShift)};
  return (header.bits & Header::kSelfForwarded) != 0 ? object : Ref{};
}

// Whether `object` is young after the pause. A self-forwarded object in the collection set is not.
bool stays_young(Ref object) { return (get_region_state(object) & (kYoung | kInCollectionSet)) == kYoung; }

// Whether references to `object` must be remembered. Promotion of a young humongous object is decided later.
bool can_stay_young(Ref object) { return stays_young(object) || get_region_state(object) == kCollectedHumongous; }

// Copies all but the header, which other workers may be reading.
[[gnu::always_inline]] inline void copy_body(std::byte* to, const std::byte* from, std::size_t bytes) {
  const auto copy_ends = [&]<std::size_t kSize> {
    std::memcpy(to + kHeaderBytes, from + kHeaderBytes, kSize);
    std::memcpy(to + bytes - kSize, from + bytes - kSize, kSize);
  };
  if (bytes <= 24) {
    if (bytes > kHeaderBytes) copy_ends.operator()<8>();
  } else if (bytes <= 40) {
    copy_ends.operator()<16>();
  } else if (bytes <= 72) {
    copy_ends.operator()<32>();
  } else {
    std::memcpy(to + kHeaderBytes, from + kHeaderBytes, bytes - kHeaderBytes);
  }
}

}  // namespace

Copier::Copier(RegionTable& table, const EvacuationPlan& plan, const SoftReferencePolicy& soft_policy, unsigned worker,
               bool is_single_worker, bool inject_failures)
    : survivor_plab_{&plan.survivors},
      old_plab_{&plan.old},
      tenuring_threshold_(plan.tenuring_threshold),
      object_starts_(plan.object_starts),
      table_(table),
      soft_policy_(soft_policy),
      epoch_(table.epoch()),
      worker_(worker),
      is_single_worker_(is_single_worker),
      inject_failures_(inject_failures) {}

[[gnu::always_inline]] inline void Copier::visit_slot(Slot slot, bool is_from_old) {
  const Ref target = slot.load_raw();
  const unsigned state = get_region_state(target);
  if ((state & kInCollectionSet) != 0) {
    stack_.push_task(make_slot_task(slot, is_from_old));
  } else if (state != 0) [[unlikely]] {
    record_external_target(slot, target, is_from_old);
  }
}

// `target` is in a region with a remembered set, or is a copy because another worker has processed the same slot and
// remembers it.
void Copier::record_external_target(Slot slot, Ref target, bool is_from_old) {
  const unsigned state = get_region_state(target);
  if ((state & kReclaimCandidate) != 0) table_.get_region(target.get_address()).remove_state(kReclaimCandidate);
  if (is_from_old && (state & kHasRememberedSet) != 0) old_target_slots.add({slot.address(), epoch_});
}

void Copier::enqueue_root(Slot slot) { visit_slot(slot, false); }

void Copier::enqueue_referent(Ref reference) {
  visit_slot(reference.get_slot(kReferentOffset), !stays_young(reference));
}

void Copier::enqueue_remembered_slots(std::span<const RememberedSlot> slots) {
  const std::size_t initial_stack_size = stack_.size();
  for (const RememberedSlot entry : slots) __builtin_prefetch(entry.get_address(), 1);
  for (const RememberedSlot entry : slots) {
    // A live object in the collection set is scanned when it is copied.
    if ((regions::get_address_state(entry.get_address()) & kInCollectionSet) != 0 || !table_.is_slot_valid(entry))
      continue;
    visit_slot(Slot(static_cast<Ref*>(entry.get_address())), true);
  }
  counts.live_slot_count += stack_.size() - initial_stack_size;
}

void Copier::enqueue_slot_range(Block range, bool should_remember) {
  if ((regions::get_address_state(range.start) & kInCollectionSet) != 0) return;
  const std::size_t initial_stack_size = stack_.size();
  const unsigned state_mask = kInCollectionSet | kReclaimCandidate | (should_remember ? kHasRememberedSet : 0);
  for (Ref& element : to_ref_span(range)) {
    if ((get_region_state(Slot(&element).load_raw()) & state_mask) != 0) visit_slot(Slot(&element), should_remember);
  }
  counts.live_slot_count += stack_.size() - initial_stack_size;
}

[[gnu::always_inline]] inline bool Copier::try_install_header(Ref object, Header& expected, Header replacement) const {
  if (is_single_worker_) {
    *object.get_header_address() = replacement.bits;
    return true;
  }
  // Relaxed: other workers use only the forwardee's address until the workers have joined.
  return __atomic_compare_exchange_n(object.get_header_address(), &expected.bits, replacement.bits, false,
                                     __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

[[gnu::always_inline]] inline std::byte* Copier::allocate_in_plab(Plab& plab, std::size_t bytes) {
  if (bytes > static_cast<std::size_t>(plab.end - plab.top)) [[unlikely]] {
    return allocate_slow(plab, bytes);
  }
  return std::exchange(plab.top, plab.top + bytes);
}

std::byte* Copier::allocate_slow(Plab& plab, std::size_t bytes) {
  if (bytes >= plab.min_failed_bytes) return nullptr;
  inject_stress_delay();
  Block block;
  if (bytes > kMaxPlabObjectBytes || inject_failures_) {
    if (inject_failures_ && draw_stress_random() % 16 == 0) return nullptr;
    block = plab.allocator->allocate(bytes, bytes);
  } else {
    plab.allocator->return_unused({plab.top, plab.end});
    plab.next_bytes = std::clamp(plab.next_bytes * 2, kMinPlabBytes, kMaxPlabBytes);
    block = plab.allocator->allocate(bytes, std::max(bytes, plab.next_bytes));
    plab.top = block ? block.start + bytes : nullptr;
    plab.end = block.end;
  }
  if (!block) plab.min_failed_bytes = bytes;
  return block.start;
}

[[gnu::always_inline]] inline void Copier::scan_object(Ref object, const Layout& layout, bool is_old) {
  for_each_field(object, layout, [&](Slot slot) { visit_slot(slot, is_old); });
  if (layout.shape > Shape::kPrimitiveArray) scan_referent_or_tail(object, layout, is_old);
}

void Copier::scan_referent_or_tail(Ref object, const Layout& layout, bool is_old) {
  if (layout.shape == Shape::kReference) {
    const Slot referent = object.get_slot(kReferentOffset);
    const bool is_collected = (get_region_state(referent.load_raw()) & kInCollectionSet) != 0;
    if (is_collected && is_discovery_enabled_ && discovered.discover_reference(object, layout, soft_policy_)) {
      ++counts.reference_count;
    } else {
      visit_slot(referent, is_old);
    }
    return;
  }
  const std::span<Ref> tail = get_tail_refs(object, layout);
  if (tail.size() > kChunkRefs) {
    stack_.push_task(make_chunks_task(object, 0, std::bit_width((tail.size() - 1) / kChunkRefs)));
  } else {
    for (Ref& element : tail) visit_slot(Slot(&element), is_old);
  }
}

// Splits the range in half until one chunk remains, so that other workers steal large tasks.
void Copier::scan_array_chunks(Task task) {
  const Ref array{static_cast<std::uint32_t>(task >> 32)};
  const std::span<Ref> tail = get_tail_refs(array, layout_of(array));
  const std::size_t first_chunk = static_cast<std::uint32_t>(task) >> 8;
  for (unsigned log_count = task >> 2 & 63; log_count-- > 0;) {
    const std::size_t middle_chunk = first_chunk + (std::size_t{1} << log_count);
    if (middle_chunk * kChunkRefs < tail.size()) stack_.push_task(make_chunks_task(array, middle_chunk, log_count));
  }
  const bool is_old = !stays_young(array);
  const std::span<Ref> remaining_refs = tail.subspan(first_chunk * kChunkRefs);
  for (Ref& element : remaining_refs.first(std::min(kChunkRefs, remaining_refs.size())))
    visit_slot(Slot(&element), is_old);
}

Ref Copier::self_forward(Ref object, Header header, std::size_t bytes) {
  if (!try_install_header(object, header, {header.bits | Header::kSelfForwarded})) return get_forwardee(object, header);
  if (const unsigned state = get_region_state(object); state != kCollectedHumongous) {
    counts.failed |= (state & kPinned) == 0;
    counts.self_forwarded_bytes += bytes;
    ((state & kYoung) != 0 ? counts.source_bytes[header.get_age()] : counts.old_bytes) += bytes;
    self_forwarded_objects.push_back(object);
  }
  scan_object(object, layout_of(header.get_class_id()), true);
  return object;
}

[[gnu::always_inline]] inline Ref Copier::copy_object(Ref object, Header header, unsigned state) {
  TESSERA_ASSERT(is_class_registered(header.get_class_id()) &&
                 object.get_address() < table_.get_region(object.get_address()).top);
  const Layout& layout = layout_of(header.get_class_id());
  const std::size_t bytes = get_object_bytes(object, layout);
  if ((state & kPinned) != 0) [[unlikely]] {
    return self_forward(object, header, bytes);
  }
  const unsigned age = header.get_age();
  std::byte* destination = nullptr;
  if ((state & kYoung) != 0 && age < tenuring_threshold_) {
    destination = allocate_in_plab(survivor_plab_, bytes);
    counts.survivors_overflowed |= destination == nullptr;
  }
  const bool is_old = destination == nullptr;
  if (is_old) destination = allocate_in_plab(old_plab_, bytes);
  if (destination == nullptr) [[unlikely]] {
    return self_forward(object, header, bytes);
  }

  const Ref forwardee = Ref::at(destination);
  if (Header observed_header = header;
      !try_install_header(object, observed_header, make_forwarding_header(header, forwardee))) [[unlikely]] {
    undo_allocation(is_old ? old_plab_ : survivor_plab_, {destination, destination + bytes});
    return get_forwardee(object, observed_header);
  }
  copy_body(destination, object.get_address(), bytes);
  ++counts.objects;
  ((state & kYoung) != 0 ? counts.source_bytes[age] : counts.old_bytes) += bytes;
  if (is_old) {
    if (object_starts_ != nullptr) object_starts_->record_object({destination, destination + bytes});
  } else {
    if (age < Header::kMaxAge) header.bits += 1U << Header::kAgeShift;
    counts.survivor_bytes[header.get_age()] += bytes;
  }
  *forwardee.get_header_address() = header.bits;
  scan_object(forwardee, layout, is_old);
  return forwardee;
}

void Copier::undo_allocation(Plab& plab, Block block) {
  if (block.end == plab.top && block.size() <= kMaxPlabObjectBytes && !inject_failures_) {
    plab.top = block.start;
  } else {
    plab.allocator->return_unused(block);
  }
}

[[gnu::always_inline]] inline void Copier::process_slot_task(Task task) {
  const Slot slot = get_task_slot(task);
  const Ref object = slot.load_raw();
  const unsigned state = get_region_state(object);
  if ((state & kInCollectionSet) == 0) return;  // the slot was remembered twice
  const Header header = object.get_header();
  Ref forwardee = get_forwardee(object, header);
  if (!forwardee) forwardee = copy_object(object, header, state);
  slot.store_raw(forwardee);
  if ((task & kFromOld) != 0 && can_stay_young(forwardee)) young_slots.add({slot.address(), epoch_});
}

void Copier::drain_stack(StealingGroup& group) {
  PrefetchQueue<kPrefetchDistance> queue;
  for (;;) {
    while (!queue.is_full() && !stack_.empty()) {
      const Task task = stack_.pop_task();
      if ((task & kArrayChunks) != 0) [[unlikely]] {
        scan_array_chunks(task);
        continue;
      }
      const std::byte* const object = get_task_slot(task).load_raw().get_address();
      __builtin_prefetch(object, 1);
      __builtin_prefetch(object + 48);
      queue.push_task(task);
    }
    if (queue.empty()) return;
    // Publishes only tasks that do not fit the prefetch queue: stealing a list's leaves costs more than copying them.
    group.publish_if_needed(worker_, stack_);
    process_slot_task(queue.pop_task());
  }
}

void Copier::drain_and_steal(StealingGroup& group) {
  do {
    drain_stack(group);
  } while (group.find_work(worker_, stack_, [] { return true; }));
}

bool Copier::update_weak_root(Slot slot) {
  const Ref object = slot.load_raw();
  if ((get_region_state(object) & kInCollectionSet) == 0) {
    record_external_target(slot, object, false);
    return true;
  }
  const Ref forwardee = get_forwardee(object, object.get_header());
  if (forwardee) slot.store_raw(forwardee);
  return static_cast<bool>(forwardee);
}

bool Copier::update_referent(Ref reference) {
  const Slot slot = reference.get_slot(kReferentOffset);
  if (!update_weak_root(slot)) return false;
  if (!stays_young(reference) && can_stay_young(slot.load_raw())) young_slots.add({slot.address(), epoch_});
  return true;
}

void Copier::retire_plabs() {
  for (Plab* plab : {&survivor_plab_, &old_plab_}) plab->allocator->return_unused({plab->top, plab->end});
}

}  // namespace tessera::gc
