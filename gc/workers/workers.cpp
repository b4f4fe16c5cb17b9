#include "gc/workers/workers.h"

#include <algorithm>
#include <atomic>

#include "base/futex.h"
#include "base/native_resources.h"
#include "gc/config/heap_flags.h"
#include "gc/workers/backoff.h"

namespace tessera::gc {
namespace {

// The next phase of the same pause usually starts within this time, and waking a thread takes about as long.
constexpr base::Nanos kIdleSpinNanos = 50'000;

}  // namespace

Workers::Workers() : worker_count_(*parallel_gc_threads) {}

Workers::~Workers() {
  is_stopping_ = true;
  unclaimed_count_ = 1;
  base::wake_waiters(unclaimed_count_);
}

unsigned Workers::compute_worker_count(std::size_t bytes) const {
  constexpr std::size_t kBytesPerWorker = 256 << 10;
  return *use_dynamic_gc_threads ? std::clamp<std::size_t>(bytes / kBytesPerWorker, 1, worker_count_) : worker_count_;
}

void Workers::start_threads() {
  const std::lock_guard guard(threads_lock_);
  while (threads_.size() + 1 < worker_count_) {
    std::jthread thread = base::try_start_thread("GC Worker", [this] { run_worker_loop(); });
    if (!thread.joinable()) return;
    threads_.push_back(std::move(thread));
  }
}

bool Workers::try_run_task() {
  std::uint32_t unclaimed_count = unclaimed_count_;
  do {
    if (unclaimed_count == 0 || is_stopping_) return false;
  } while (!unclaimed_count_.compare_exchange_weak(unclaimed_count, unclaimed_count - 1));
  // The job cannot change until this task has finished.
  (*work_)(task_count_ - unclaimed_count);
  --unfinished_count_;
  return true;
}

void Workers::run_worker_loop() {
  for (base::Nanos idle_since = 0; !is_stopping_;) {
    if (try_run_task()) {
      idle_since = base::get_uptime();
    } else if (base::get_uptime() - idle_since > kIdleSpinNanos) {
      ++sleeper_count_;
      base::wait_while_equal(unclaimed_count_, 0);
      --sleeper_count_;
    }
  }
}

void Workers::run_tasks(unsigned task_count, base::FunctionRef<void(unsigned)> work) {
  if (task_count <= 1) return work(0);
  TESSERA_ASSERT(unfinished_count_ == 0);
  start_threads();
  work_ = &work;
  task_count_ = task_count;
  unfinished_count_ = task_count - 1;
  unclaimed_count_ = task_count - 1;
  if (sleeper_count_ != 0) base::wake_waiters(unclaimed_count_, static_cast<int>(task_count - 1));
  work(0);
  // Runs the tasks of workers that are descheduled or could not be started.
  while (try_run_task()) {
  }
  for (Backoff backoff; unfinished_count_ != 0;) backoff.spin_or_sleep();
}

void Workers::for_each_item(unsigned worker_count, std::size_t item_count,
                            base::FunctionRef<void(unsigned, std::size_t)> work) {
  std::atomic<std::size_t> next_index = 0;
  run_tasks(std::min<std::size_t>(worker_count, item_count), [&](unsigned worker) {
    for (std::size_t item_index = next_index++; item_index < item_count; item_index = next_index++)
      work(worker, item_index);
  });
}

}  // namespace tessera::gc
