// The pending tasks of a trace, with work stealing.
//
// A stack is thread-local, so pushing and popping need no atomic instruction. When some worker is idle, an active one
// publishes its oldest tasks, which lead to the most work, in a StealQueue.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/function_ref.h"
#include "base/mutex.h"

namespace tessera::gc {

using Task = std::uint64_t;

class WorkStack {
 public:
  bool empty() const { return top_ == bottom_; }
  std::size_t size() const { return top_ - bottom_; }
  void push_task(Task task) {
    if (top_ == limit_) [[unlikely]] {
      grow_storage();
    }
    *top_++ = task;
  }
  Task pop_task() { return *--top_; }
  Task take_oldest_task() { return *bottom_++; }

 private:
  void grow_storage();

  Task* top_ = nullptr;
  Task* bottom_ = nullptr;
  Task* limit_ = nullptr;
  std::unique_ptr<Task[]> storage_;
};

// The workers of one parallel trace. Each calls join_group, and then works until find_work returns false.
class StealingGroup {
 public:
  explicit StealingGroup(unsigned worker_count) : steal_queues_(worker_count) {}

  void join_group() { ++active_count_; }
  // Publishes tasks if another worker is idle. Call it frequently.
  void publish_if_needed(unsigned worker, WorkStack& stack) {
    if (idle_count_.load(std::memory_order_relaxed) != 0 && stack.size() > 1)
      publish_tasks(steal_queues_[worker], stack);
  }
  // Refills the empty `stack`. Returns false, and the worker has left the group, when every worker that joined is out
  // of tasks, or when `should_continue`, which is called while waiting, returns false.
  bool find_work(unsigned worker, WorkStack& stack, base::FunctionRef<bool()> should_continue);
  // For a worker that stops early. Its published tasks return to `stack`.
  void leave_group(unsigned worker, WorkStack& stack);

 private:
  struct alignas(64) StealQueue {
    base::Mutex<base::LockRank::kStealQueue> lock;
    std::vector<Task> tasks;
    std::atomic<bool> has_tasks = false;
  };

  static void publish_tasks(StealQueue& queue, WorkStack& stack);
  bool steal_tasks(StealQueue& queue, WorkStack& stack, bool was_idle);

  std::vector<StealQueue> steal_queues_;
  alignas(64) std::atomic<unsigned> idle_count_ = 0;
  std::atomic<unsigned> active_count_ = 0;  // a worker with a non-empty StealQueue is active
};

// A FIFO that delays each task by up to kSize pops, so that its prefetch has time to complete.
template <unsigned kSize, class T = Task>
class PrefetchQueue {
 public:
  bool empty() const { return push_count_ == pop_count_; }
  bool is_full() const { return push_count_ - pop_count_ == kSize; }
  void push_task(T task) { tasks_[push_count_++ % kSize] = task; }
  T pop_task() { return tasks_[pop_count_++ % kSize]; }

 private:
  T tasks_[kSize];
  unsigned push_count_ = 0;
  unsigned pop_count_ = 0;
};

}  // namespace tessera::gc
