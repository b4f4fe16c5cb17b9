// Keeps the heap's system calls and page faults out of pauses. A background thread pre-faults the regions that will be
// allocated next, and returns the memory beyond the capacity to the OS.
#pragma once

#include <atomic>
#include <condition_variable>
#include <thread>

#include "base/mutex.h"
#include "gc/threads/mutator.h"
#include "gc/workers/workers.h"
#include "regions/region_table.h"

namespace tessera::gc {

class Pager {
 public:
  Pager(regions::RegionTable& table, Workers& workers) : table_(table), workers_(workers) {}
  ~Pager();

  // Until on_pause_end the thread is idle, so that it does not compete with the workers, and discards nothing: a
  // compaction writes to free regions before it allocates them.
  void on_pause_start();
  // Both are cheap unless there is work. The thread starts on demand. The first is a safepoint.
  void populate_before_allocation(Mutator& self);
  void on_pause_end();
  // `bytes` is the amount that the last evacuation copied.
  void record_copied_bytes(std::size_t bytes);
  // One step of the thread: returns one region's memory to the OS. Returns false if there is none to return.
  bool discard_next_region();

 private:
  // Whether resident free memory is less than the next evacuation may need plus `lookahead_bytes` for allocation.
  bool needs_population(std::size_t lookahead_bytes) const;
  void wake_thread();
  void run_thread_loop();

  regions::RegionTable& table_;
  Workers& workers_;

  std::atomic<std::size_t> predicted_copy_bytes_ = SIZE_MAX;
  std::atomic<bool> is_awake_ = false;
  std::atomic<bool> is_in_pause_ = false;
  base::Mutex<base::LockRank::kPagerDiscard> discard_lock_;
  base::Mutex<base::LockRank::kPager> lock_;
  std::condition_variable_any work_available_;
  bool is_stopping_ = false;
  std::jthread thread_;
};

}  // namespace tessera::gc
