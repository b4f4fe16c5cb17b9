#include "gc/barrier/barrier_set.h"

#include <utility>

#include "gc/barrier/raw_copy.h"
#include "gc/object/scan.h"
#include "regions/address_states.h"

namespace tessera::gc {
namespace {

Ref exchange_raw(Slot slot, Ref value) {
  return {__atomic_exchange_n(&slot.address()->bits, value.bits, __ATOMIC_SEQ_CST)};
}

}  // namespace

void BarrierSet::store_ref_slow(Mutator& self, Slot slot, Ref value) {
  apply_store_barrier_slow(self, slot, exchange_raw(slot, value), value);
}

Ref BarrierSet::compare_exchange_ref(Mutator& self, Slot slot, Ref expected, Ref value) {
  if (fast_paths.has_load_barrier()) load_ref(self, slot);  // heals the slot, so that raw references are comparable
  if (__atomic_compare_exchange_n(&slot.address()->bits, &expected.bits, value.bits, false, __ATOMIC_SEQ_CST,
                                  __ATOMIC_SEQ_CST)) {
    apply_store_barrier(self, slot, expected, value);
  }
  return expected;
}

Ref BarrierSet::exchange_ref(Mutator& self, Slot slot, Ref value) {
  if (fast_paths.has_load_barrier()) load_ref(self, slot);
  const Ref previous = exchange_raw(slot, value);
  apply_store_barrier(self, slot, previous, value);
  return previous;
}

void BarrierSet::copy_array(Mutator& self, Slot source, Slot destination, std::size_t count) {
  if (!fast_paths.has_load_barrier() && !fast_paths.has_store_barrier()) {
    return copy_refs_raw(source.address(), destination.address(), count);
  }
  for_each_slot_pair(source.address(), destination.address(), count,
                     [&](Slot from, Slot to) { store_ref(self, to, load_ref(self, from)); });
}

void BarrierSet::clone_instance(Mutator& self, Ref source, Ref destination) {
  const Layout& layout = layout_of(source);
  copy_refs_raw(&source.get_field<Ref>(kHeaderBytes), &destination.get_field<Ref>(kHeaderBytes),
                (get_object_bytes(source, layout) - kHeaderBytes) / sizeof(Ref));
  const bool can_skip_stores =
      !fast_paths.has_store_barrier() ||
      (fast_paths.ignores_initializing_stores && regions::is_young_address(destination.get_address()));
  if (can_skip_stores && !fast_paths.has_load_barrier()) return;
  for_each_slot(destination, layout, [&](Slot slot) {
    slot.store_raw({});  // the store barrier must see null as the previous reference
    store_ref(self, slot,
              load_ref(self, Slot(&source.get_field<Ref>(0) + (slot.address() - &destination.get_field<Ref>(0)))));
  });
}

void BarrierSet::record_allocation(Ref object) {
  if (!fast_paths.ignores_initializing_stores || regions::is_young_address(object.get_address()) ||
      !can_hold_refs(layout_of(object)))
    return;
  const std::lock_guard guard(deferred_objects_lock_);
  deferred_objects_.push_back(object);
}

void BarrierSet::flush_all_threads(Mutator& self, std::span<Mutator* const> threads) {
  for (const Ref object : std::exchange(deferred_objects_, {})) {
    const Layout& layout = layout_of(object);
    const std::size_t prefix_bytes = layout.fixed_bytes + kUnbarrieredElements * sizeof(Ref);
    for_each_slot_in_range({object.get_address(), object.get_address() + prefix_bytes}, object, layout,
                           [&](Slot slot) { apply_store_barrier(self, slot, {}, slot.load_raw()); });
  }
  for (Mutator* thread : threads) flush_thread(*thread);
}

}  // namespace tessera::gc
