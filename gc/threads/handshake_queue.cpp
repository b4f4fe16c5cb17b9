#include "gc/threads/handshake_queue.h"

#include <algorithm>
#include <mutex>

#include "base/futex.h"
#include "base/native_resources.h"
#include "gc/config/stress.h"

namespace tessera::gc {
namespace {

// The requester may free `task` after the decrement. A wake-up at the freed address is only spurious.
void complete_task(const HandshakeTask& task) {
  std::atomic<std::uint32_t>& pending_count = *task.pending_count;
  const bool is_on_requester = task.executor == HandshakeTask::Executor::kRequester;
  if (--pending_count == 0 && !is_on_requester) base::wake_waiters(pending_count);
}

}  // namespace

void HandshakeQueue::add_task(HandshakeTask& task) {
  const std::lock_guard guard(lock_);
  if (owner_ == nullptr) return complete_task(task);
  tasks_.push_back(&task);
  owner_->set_poll_request(kHandshakeRequest);
}

bool HandshakeQueue::try_execute_task(HandshakeTask& task, Mutator& requester) {
  // Avoids waiting for the lock while the owner executes `task`.
  if (task.executor != HandshakeTask::Executor::kNone) return true;
  const std::lock_guard guard(lock_);
  const auto position = std::ranges::find(tasks_, &task);
  if (position == tasks_.end()) return true;
  if (!owner_->is_blocked) return false;
  tasks_.erase(position);
  execute_task(task, requester);
  if (tasks_.empty()) owner_->clear_poll_request(kHandshakeRequest);
  return true;
}

void HandshakeQueue::execute_tasks() {
  const std::lock_guard guard(lock_);
  for (HandshakeTask* task : tasks_) execute_task(*task, *owner_);
  tasks_.clear();
  owner_->clear_poll_request(kHandshakeRequest);
}

void HandshakeQueue::close_queue() {
  const std::lock_guard guard(lock_);
  for (const HandshakeTask* task : tasks_) complete_task(*task);
  tasks_.clear();
  owner_->clear_poll_request(kHandshakeRequest);
  owner_ = nullptr;
}

void HandshakeQueue::execute_task(HandshakeTask& task, Mutator& executor) {
  TESSERA_ASSERT(!executor.is_blocked && owner_->has_poll_request(kHandshakeRequest));
  const NoSafepointScope no_safepoint;
  const base::InfallibleAllocationScope infallible;
  task.executor = &executor == owner_ ? HandshakeTask::Executor::kTarget : HandshakeTask::Executor::kRequester;
  inject_stress_delay();
  task.start_time = base::get_uptime();
  (*task.operation)(*owner_, executor);
  task.end_time = base::get_uptime();
  complete_task(task);
}

}  // namespace tessera::gc
