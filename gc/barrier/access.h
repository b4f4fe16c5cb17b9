// The host's reference accesses, which dispatch to the heap's BarrierSet. None reaches a safepoint.
#pragma once

#include <cstddef>

#include "gc/barrier/barrier_set.h"
#include "gc/object/layout.h"

namespace tessera::gc {

// Set by install_barrier_set, when the heap is created.
[[gnu::visibility("hidden")]] extern BarrierSet* active_barrier_set;
[[gnu::visibility("hidden")]] extern bool is_load_barrier_active;
void install_barrier_set(BarrierSet& barrier_set);

inline Ref load_ref(Mutator& self, Slot slot) {
  return is_load_barrier_active ? active_barrier_set->load_ref(self, slot) : slot.load_raw();
}
void store_ref(Mutator& self, Slot slot, Ref value);

// Both are sequentially consistent and return the previous reference.
inline Ref compare_exchange_ref(Mutator& self, Slot slot, Ref expected, Ref value) {
  return active_barrier_set->compare_exchange_ref(self, slot, expected, value);
}
inline Ref exchange_ref(Mutator& self, Slot slot, Ref value) {
  return active_barrier_set->exchange_ref(self, slot, value);
}

// The ranges may overlap.
void copy_refs(Mutator& self, Slot from, Slot to, std::size_t count);
// Copies all but the header into a newly allocated object of the same class and length.
void copy_object_body(Mutator& self, Ref from, Ref to);

// Loads a Reference's referent or a weak root, and keeps the object alive. Null if marking has found it dead.
inline Ref load_weak(Mutator& self, Slot slot) {
  return active_barrier_set->load_weak(self, slot, WeakAccess::kKeepAlive);
}
// Like load_weak, but does not keep the object alive. The result must not be stored without keep_alive.
inline Ref load_weak_no_keep_alive(Mutator& self, Slot slot) {
  return active_barrier_set->load_weak(self, slot, WeakAccess::kNoKeepAlive);
}
inline void clear_referent(Mutator& self, Ref reference) {
  active_barrier_set->clear_referent(self, reference.get_slot(kReferentOffset));
}

// For an object that was read from a weak or anchored root. A referent needs load_weak instead.
inline void keep_alive(Mutator& self, Ref object) { active_barrier_set->keep_alive(self, object); }

}  // namespace tessera::gc
