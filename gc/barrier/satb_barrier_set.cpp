#include "gc/barrier/satb_barrier_set.h"

#include <utility>

#include "base/native_resources.h"
#include "gc/barrier/raw_copy.h"

namespace tessera::gc {
namespace {

constexpr std::size_t kEntryCount = SatbThreadState::kBufferEntryCount;

template <class Entry>
BarrierBuffer<Entry> allocate_buffer_storage() {
  auto* const start = new Entry[kEntryCount];
  return {start, start + kEntryCount};
}

// The result is valid until the next append.
template <class Entry>
std::span<const Entry> take_entries(BarrierBuffer<Entry>& buffer) {
  Entry* const start = buffer.end - kEntryCount;
  return {start, std::exchange(buffer.next, start)};
}

}  // namespace

SatbThreadState::SatbThreadState()
    : satb_buffer(allocate_buffer_storage<Ref>()), store_buffer(allocate_buffer_storage<std::uintptr_t>()) {}

SatbThreadState::~SatbThreadState() {
  delete[] (satb_buffer.end - kEntryCount);
  delete[] (store_buffer.end - kEntryCount);
}

void SatbBarrierSet::set_marking_state(std::span<Mutator* const> threads, MarkingState state) {
  marking_state_ = state;
  for (Mutator* thread : threads) get_thread_state(*thread).marking_state = state;
}

void SatbBarrierSet::flush_thread(Mutator& thread) {
  const NoSafepointScope no_safepoint;
  const base::InfallibleAllocationScope infallible;
  SatbThreadState& state = get_thread_state(thread);
  if (const auto entries = take_entries(state.satb_buffer); !entries.empty()) client_.process_satb_buffer(entries);
  if (const auto entries = take_entries(state.store_buffer); !entries.empty()) client_.process_store_buffer(entries);
}

Ref SatbBarrierSet::load_weak_slow(Mutator& self, Slot slot, WeakAccess access) {
  const Ref object = slot.load_raw();
  const bool is_clearing = (get_thread_state(self).marking_state & kClearingWeak) != 0;
  if (object && is_clearing && !client_.is_live_after_marking(object)) return {};
  if (access == WeakAccess::kKeepAlive) keep_alive(self, object);
  return object;
}

void SatbBarrierSet::copy_array(Mutator& self, Slot source, Slot destination, std::size_t count) {
  if (regions::is_young_address(destination.address())) {
    return copy_refs_raw(source.address(), destination.address(), count);
  }
  const base::InfallibleAllocationScope infallible;
  for_each_destination_card(
      source.address(), destination.address(), count, [&](Ref* from, Ref* to, std::size_t slot_count) {
        const regions::Block slots{reinterpret_cast<std::byte*>(to), reinterpret_cast<std::byte*>(to + slot_count)};
        if (client_.try_dirty_card(slots)) return copy_refs_raw(from, to, slot_count);
        for_each_slot_pair(from, to, slot_count,
                           [&](Slot from_slot, Slot to_slot) { store_ref(self, to_slot, from_slot.load_raw()); });
      });
}

void SatbBarrierSet::keep_alive(Mutator& self, Ref object) {
  SatbThreadState& state = get_thread_state(self);
  if ((state.marking_state & kSatbMarking) != 0 && object) append_entry(self, state.satb_buffer, object);
}

}  // namespace tessera::gc
