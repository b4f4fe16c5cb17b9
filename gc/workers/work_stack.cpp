#include "gc/workers/work_stack.h"

#include <algorithm>

#include "gc/config/stress.h"
#include "gc/workers/backoff.h"

namespace tessera::gc {
namespace {

constexpr std::size_t kInitialCapacity = 2048;
constexpr std::size_t kMaxPublishedTasks = 256;

}  // namespace

void WorkStack::grow_storage() {
  const std::size_t capacity = std::max(size() * 2, kInitialCapacity);
  auto storage = std::make_unique_for_overwrite<Task[]>(capacity);
  top_ = std::copy(bottom_, top_, storage.get());
  bottom_ = storage.get();
  limit_ = bottom_ + capacity;
  storage_ = std::move(storage);
}

void StealingGroup::publish_tasks(StealQueue& queue, WorkStack& stack) {
  if (queue.has_tasks.load(std::memory_order_relaxed)) return;
  const std::lock_guard guard(queue.lock);
  for (std::size_t remaining_count = std::min(stack.size() / 2, kMaxPublishedTasks); remaining_count > 0;
       --remaining_count) {
    queue.tasks.push_back(stack.take_oldest_task());
  }
  queue.has_tasks = true;
}

bool StealingGroup::steal_tasks(StealQueue& queue, WorkStack& stack, bool was_idle) {
  if (!queue.has_tasks) return false;
  inject_stress_delay();
  const std::lock_guard guard(queue.lock);
  if (queue.tasks.empty()) return false;
  if (was_idle) ++active_count_;  // before the owner can see its queue empty and terminate
  for (const Task task : queue.tasks) stack.push_task(task);
  queue.tasks.clear();
  queue.has_tasks = false;
  return true;
}

bool StealingGroup::find_work(unsigned worker, WorkStack& stack, base::FunctionRef<bool()> should_continue) {
  if (steal_tasks(steal_queues_[worker], stack, false)) return true;
  --active_count_;
  ++idle_count_;
  bool has_found_work = false;
  Backoff backoff;
  for (unsigned attempt_count = 1; !has_found_work && active_count_ != 0 && should_continue(); ++attempt_count) {
    has_found_work = steal_tasks(steal_queues_[(worker + attempt_count) % steal_queues_.size()], stack, true);
    if (!has_found_work && attempt_count % steal_queues_.size() == 0) backoff.spin_or_sleep();
  }
  --idle_count_;
  return has_found_work;
}

void StealingGroup::leave_group(unsigned worker, WorkStack& stack) {
  steal_tasks(steal_queues_[worker], stack, false);
  --active_count_;
}

}  // namespace tessera::gc
