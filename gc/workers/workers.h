// The worker pool for pauses. Every parallel phase runs on it.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <thread>
#include <vector>

#include "base/function_ref.h"
#include "base/mutex.h"

namespace tessera::gc {

// Claims the next `batch_size` unclaimed items, or all that remain.
template <class T>
std::span<T> claim_batch(std::span<T> items, std::atomic<std::size_t>& next_index, std::size_t batch_size) {
  const std::size_t first = std::min(next_index.fetch_add(batch_size), items.size());
  return items.subspan(first, std::min(batch_size, items.size() - first));
}

class Workers {
 public:
  // ParallelGCThreads workers, including the caller.
  Workers();
  ~Workers();

  unsigned count() const { return worker_count_; }
  // The number of workers to use for `bytes` of heap.
  unsigned compute_worker_count(std::size_t bytes) const;

  // Calls work(0) to work(task_count - 1) and waits for all. They need not run concurrently, so one may wait for
  // another only if it knows that the other has started.
  void run_tasks(unsigned task_count, base::FunctionRef<void(unsigned worker)> work);
  // Distributes the indexes below `item_count`, one at a time, to at most `worker_count` workers.
  void for_each_item(unsigned worker_count, std::size_t item_count,
                     base::FunctionRef<void(unsigned worker, std::size_t item_index)> work);

  // Starts as many of the threads as the system allows, so that the first pause does not have to. Thread-safe.
  void start_threads();

 private:
  bool try_run_task();
  void run_worker_loop();

  const unsigned worker_count_;
  // The current job, which the store to `unclaimed_count_` publishes.
  const base::FunctionRef<void(unsigned)>* work_ = nullptr;
  unsigned task_count_ = 0;
  std::atomic<std::uint32_t> unclaimed_count_ = 0;  // idle workers sleep on it
  std::atomic<std::uint32_t> unfinished_count_ = 0;
  std::atomic<std::uint32_t> sleeper_count_ = 0;
  std::atomic<bool> is_stopping_ = false;
  base::Mutex<base::LockRank::kWorkerPool> threads_lock_;
  std::vector<std::jthread> threads_;  // last, so that they are joined first
};

}  // namespace tessera::gc
