// The interface through which a mutator accesses every reference in the heap, and every weak root.
//
// No function here reaches a safepoint. Strong roots (frames, handles, root tables) have no barrier: a collector scans
// and updates them in a pause or a handshake. Collectors derive from BasicBarrierSet, not from this class.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/mutex.h"
#include "gc/barrier/fast_path.h"
#include "gc/object/ref.h"
#include "gc/threads/mutator.h"

namespace tessera::gc {

// With FastPaths::ignores_initializing_stores, a store may skip the barrier if no safepoint lies between the object's
// allocation and the store, and the slot is an instance field or one of this many first elements of an array.
inline constexpr std::size_t kUnbarrieredElements = 64;

enum class WeakAccess : std::uint8_t {
  kKeepAlive,    // Reference.get: the result becomes strongly reachable
  kNoKeepAlive,  // Reference.refersTo: the result is only compared
};

class BarrierSet {
 public:
  explicit BarrierSet(const FastPaths& paths) : fast_paths(paths) {}
  virtual ~BarrierSet() = default;
  BarrierSet(const BarrierSet&) = delete;
  BarrierSet& operator=(const BarrierSet&) = delete;

  // Construct and destroy Mutator::barrier_state. No pause is in progress during attach_thread.
  virtual void attach_thread(Mutator& thread) = 0;
  virtual void detach_thread(Mutator& thread) = 0;
  // Empties the thread's buffers: when one is full, at the start of a pause, and before detach_thread.
  virtual void flush_thread(Mutator& /*thread*/) {}

  // Complete accesses, which BasicBarrierSet generates from fast_paths.
  virtual Ref load_ref(Mutator& self, Slot slot) = 0;
  virtual Ref load_weak(Mutator& self, Slot slot, WeakAccess access) = 0;
  virtual void store_ref(Mutator& self, Slot slot, Ref value) = 0;
  // The store barrier alone, for a slot that already holds `value`.
  virtual void apply_store_barrier(Mutator& self, Slot slot, Ref previous, Ref value) = 0;

  // Slow paths. Each performs the access itself, and must tolerate a call for which the filter does not hold.
  virtual Ref load_ref_slow(Mutator& /*self*/, Slot slot) { return slot.load_raw(); }
  // `slot` is a referent or a weak root.
  virtual Ref load_weak_slow(Mutator& self, Slot slot, WeakAccess /*access*/) { return load_ref(self, slot); }
  // The default exchanges the reference, so apply_store_barrier_slow receives each overwritten reference exactly once.
  virtual void store_ref_slow(Mutator& self, Slot slot, Ref value);
  // Follows a store or an atomic update that passed store_filter, if there are no store_rules.
  virtual void apply_store_barrier_slow(Mutator& /*self*/, Slot /*slot*/, Ref /*previous*/, Ref /*value*/) {}

  // The defaults of the remaining operations are composed of load_ref, store_ref and apply_store_barrier.

  // Both are sequentially consistent and return the previous reference.
  virtual Ref compare_exchange_ref(Mutator& self, Slot slot, Ref expected, Ref value);
  virtual Ref exchange_ref(Mutator& self, Slot slot, Ref value);
  // The ranges may overlap.
  virtual void copy_array(Mutator& self, Slot source, Slot destination, std::size_t count);
  // Copies the fields into a newly allocated instance of the same class.
  virtual void clone_instance(Mutator& self, Ref source, Ref destination);
  // Reference.clear.
  virtual void clear_referent(Mutator& self, Slot slot) { store_ref(self, slot, {}); }
  // Makes an object strongly reachable that was read with kNoKeepAlive or from an anchored root.
  virtual void keep_alive(Mutator& /*self*/, Ref /*object*/) {}

  // For the allocation slow path: records `object` if its initializing stores need a deferred barrier.
  void record_allocation(Ref object);
  // At the start of a pause: applies the deferred barriers, and flushes `threads`.
  void flush_all_threads(Mutator& self, std::span<Mutator* const> threads);

  const FastPaths& fast_paths;

 private:
  base::Mutex<base::LockRank::kUnbarrieredObjects> deferred_objects_lock_;
  std::vector<Ref> deferred_objects_;
};

}  // namespace tessera::gc
