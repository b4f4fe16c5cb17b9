#include "gc/barrier/access.h"

#include <cstring>

#include "gc/object/class_ids.h"
#include "gc/object/scan.h"

namespace tessera::gc {

BarrierSet* active_barrier_set = nullptr;
bool is_load_barrier_active = false;

void install_barrier_set(BarrierSet& barrier_set) {
  active_barrier_set = &barrier_set;
  is_load_barrier_active = barrier_set.fast_paths.has_load_barrier();
}

void store_ref(Mutator& self, Slot slot, Ref value) {
  TESSERA_ASSERT(!self.is_blocked && (!value || is_class_registered(value.get_class_id())));
  active_barrier_set->store_ref(self, slot, value);
}

void copy_refs(Mutator& self, Slot from, Slot to, std::size_t count) {
  const NoSafepointScope no_safepoint;
  if (count != 0) active_barrier_set->copy_array(self, from, to, count);
}

void copy_object_body(Mutator& self, Ref from, Ref to) {
  TESSERA_ASSERT(from.get_class_id() == to.get_class_id() && get_object_bytes(from) == get_object_bytes(to));
  const Layout& layout = layout_of(from);
  if (layout.shape == Shape::kRefArray)
    return copy_refs(self, from.get_element_slot(0), to.get_element_slot(0), from.get_length());
  if (can_hold_refs(layout)) return active_barrier_set->clone_instance(self, from, to);
  std::memcpy(to.get_address() + kHeaderBytes, from.get_address() + kHeaderBytes,
              get_object_bytes(from, layout) - kHeaderBytes);
}

}  // namespace tessera::gc
