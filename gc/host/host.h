// The collectors' callbacks into the runtime that uses the heap: the VM, or the mock runtime of the tests.
#pragma once

#include <cstdint>

#include "gc/host/memory_usage.h"
#include "gc/object/ref.h"

namespace tessera::gc {

class Mutator;

// Receives root slots in batches, to avoid a virtual call per slot.
class RootSink {
 public:
  void add_root(Ref* slot) {
    if (!*slot) return;
    batch_[slot_count_++] = slot;
    if (slot_count_ == kBatchSize) flush_batch();
  }
  // The collector calls this when the host has returned.
  void flush_batch() {
    process_batch(batch_, slot_count_);
    slot_count_ = 0;
  }

 protected:
  ~RootSink() = default;
  virtual void process_batch(Ref* const* slots, unsigned slot_count) = 0;

 private:
  static constexpr unsigned kBatchSize = 64;
  Ref* batch_[kBatchSize];
  unsigned slot_count_ = 0;
};

// All roots outside threads are in RootTables, which the collectors scan by themselves.
class Host {
 public:
  virtual ~Host() = default;

  // Adds each root slot of a stopped mutator, once. Several workers call this concurrently, for different mutators.
  virtual void scan_roots(Mutator& mutator, RootSink& sink) = 0;
  // Adds the mirrors of the classes whose code `mutator` is running. Only marking calls it, and updates no slot.
  virtual void scan_running_classes(Mutator& mutator, RootSink& sink) = 0;

  // In a pause, after a complete marking has cleared the dead slots of the kWeak and kWeakInMarking RootTables.
  virtual void unload_classes() = 0;
  // In a pause, before retired class ids are used again: drop every cache that is keyed by class id.
  virtual void invalidate_class_id_caches() = 0;

  // Heap::take_pending_references has references to return. Called outside pauses, on any thread. Must not block.
  virtual void notify_pending_references() = 0;
  // In every pause that may clear soft references. Sets SoftReference.clock to `now_ms` and returns its old value.
  virtual std::int64_t advance_soft_reference_clock(std::int64_t now_ms) = 0;

  // For the log. Called inside pauses, so it must not wait for a lock that a stopped mutator may hold.
  virtual MetaspaceUsage get_metaspace_usage() { return {}; }
};

}  // namespace tessera::gc
