// A snapshot of the Java threads: their stacks, and the locks that they hold and wait for.
#pragma once

#include <optional>
#include <vector>

#include "vm/runtime/stack_walk.h"
#include "vm/runtime/temporary_roots.h"
#include "vm/threads/thread.h"

namespace tessera::vm {

struct ThreadRecord {
  struct Monitor {
    Handle object;
    int depth;  // of the frame that entered it, or -1
  };

  Handle object;
  std::int64_t id;
  int os_id;
  ThreadStatus status = ThreadStatus::kRunnable;
  bool is_in_native;
  bool is_suspended;
  std::int64_t blocked_count, blocked_nanos, waited_count, waited_nanos;
  std::vector<JavaFrame> frames;
  std::vector<Monitor> monitors;  // newest first, including any that Object.wait has released
  std::vector<Handle> synchronizers;
  Handle awaited_object;              // the monitor that it is entering or waiting on, or its park blocker
  Handle awaited_owner_object;        // the java.lang.Thread that owns awaited_object
  const ThreadRecord* awaited_owner;  // its record, if the snapshot has one

  bool is_parked() const { return status == ThreadStatus::kParked || status == ThreadStatus::kTimedParked; }
  bool is_holding_monitor(const Monitor& monitor) const { return is_parked() || *monitor.object != *awaited_object; }
};

// Its Handles and its frames' classes stay valid as long as it does.
class ThreadSnapshot {
 public:
  struct SnapshotOptions {
    std::size_t max_frame_count = SIZE_MAX;
    bool include_synchronizers = false;  // the java.util.concurrent locks that each thread owns; this walks the heap
    // If set, only this thread's record is needed.
    std::optional<std::int64_t> thread_id{};
  };

  // Stops the world, unless one handshake gives the record for `thread_id`.
  ThreadSnapshot(Thread& thread, SnapshotOptions options);

  // In the order of their ids.
  const std::vector<ThreadRecord>& get_threads() const { return threads_; }
  const ThreadRecord* find_record(std::int64_t id) const;

  // The cycles of threads that each wait for a lock that the next one holds.
  std::vector<std::vector<const ThreadRecord*>> find_deadlocks(bool monitors_only) const;

 private:
  bool try_record_by_handshake(Thread& thread, std::int64_t id, std::size_t max_frame_count);
  Handle add_root(Ref object);
  ThreadRecord create_record(Thread& thread, std::size_t frame_limit);
  ThreadRecord* find_record_by_object(Ref thread_object);
  void find_owners();

  TemporaryRoots roots_;
  std::vector<ThreadRecord> threads_;
};

// Thread.getId. It is 0 while a thread is being attached.
std::int64_t get_java_thread_id(const Thread& thread);

// The processor time of a thread, or -1 if it has ended.
enum class CpuClock { kUser = 1, kTotal = 2 };
std::int64_t get_thread_cpu_ns(int os_id, CpuClock clock);

}  // namespace tessera::vm
