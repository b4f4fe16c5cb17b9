// The host's interface to the heap. The host never names a collector. A process has one heap at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/function_ref.h"
#include "gc/config/cause.h"
#include "gc/host/host.h"
#include "gc/host/memory_usage.h"
#include "gc/roots/root_table.h"
#include "gc/threads/mutator.h"

namespace tessera::gc {

class AllocationSlowPath;
class Listener;
class SafepointScope;
struct HeapParts;

class Heap {
 public:
  // Call it after the last parse_option. It applies ergonomics and prints the flags if requested. Throws FlagError.
  static std::unique_ptr<Heap> create_heap(Host& host);
  ~Heap();

  // Flushes the logs, which accept no more events. Any thread may call it, in any state, just before _exit.
  void shut_down();

  // The mutator is running on return. Its roots are scanned until detach_mutator, which it calls while running.
  void attach_mutator(Mutator& self);
  void detach_mutator(Mutator& self);

  // For a Host callback in a pause.
  void for_each_stopped_mutator(base::FunctionRef<void(Mutator&)> visit) const;

  // Returns a zeroed object with its header and, for an array or a mirror, its length. It may collect, and returns null
  // only after a full compaction that cleared soft references, or when is_overhead_limit_exceeded().
  Ref allocate_slow(Mutator& self, Header header, std::size_t bytes, std::int32_t length);
  // Whether the last null from allocate_slow means "GC overhead limit exceeded".
  bool is_overhead_limit_exceeded() const;

  void collect_garbage(Mutator& self, Cause cause);

  // `object` does not move until each pin is matched by an unpin. The caller is running, and holds a root to it.
  void pin_object(Ref object);
  void unpin_object(Ref object);

  // The table lives as long as the heap.
  RootTable& make_root_table(RootStrength strength);

  // Some of the pending references, chained through `discovered`, or null. Call again while there are more.
  Ref take_pending_references(Mutator& self);
  // In any state.
  bool has_pending_references() const;

  // Any thread may call these, in any state.
  std::size_t get_used_bytes() const;
  std::size_t get_committed_bytes() const;
  std::size_t get_initial_bytes() const;
  std::size_t get_max_bytes() const;  // Runtime.maxMemory
  unsigned get_pool_count() const;
  PoolStatus get_pool_status(unsigned pool) const;
  void reset_peak_usage(unsigned pool);
  BeanStatus get_bean_status(Bean bean) const;
  base::Nanos get_last_complete_marking_time() const;  // the uptime at which the whole heap was last traced
  const char* get_collector_name() const;
  // The collector's current phase, for a crash report. Async-signal-safe.
  const char* get_phase_name() const;
  bool contains_address(const void* address) const;

  // The listener must outlive the heap.
  void add_listener(Listener& listener);

  HeapParts& get_parts() const { return *parts_; }

 private:
  friend class VmOperationScope;

  explicit Heap(Host& host);

  std::unique_ptr<HeapParts> parts_;
  std::unique_ptr<AllocationSlowPath> slow_path_;
};

// Stops every other mutator for a VM operation. Construction is a safepoint for `self`, which is running and must not
// allocate, poll or change its state until the world resumes.
class VmOperationScope {
 public:
  VmOperationScope(Heap& heap, Mutator& self, const char* operation = "VMOperation");
  ~VmOperationScope();
  VmOperationScope(const VmOperationScope&) = delete;
  VmOperationScope& operator=(const VmOperationScope&) = delete;

  // The objects in the strong root tables.
  void for_each_strong_root(base::FunctionRef<void(Ref)> visit) const;
  // Visits each object that any root reaches, through references of any strength, once.
  void for_each_object(base::FunctionRef<void(Ref)> visit) const;

 private:
  HeapParts& parts_;
  const RootTable& new_object_roots_;
  std::unique_ptr<SafepointScope> safepoint_scope_;
};

}  // namespace tessera::gc
