// The requester's side of the handshake protocol.
#include "gc/threads/handshake.h"

#include <algorithm>
#include <atomic>
#include <format>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "base/futex.h"
#include "base/native_resources.h"
#include "gc/config/stress.h"
#include "gc/log/log.h"
#include "gc/threads/handshake_queue.h"
#include "gc/threads/safepoints.h"

namespace tessera::gc {
namespace {

using Executor = HandshakeTask::Executor;

LogTags handshake_log("handshake");

void poll_safepoint(Mutator& self) {
  if (self.is_poll_requested()) self.block_at_safepoint();
}

std::size_t count_tasks(std::span<const HandshakeTask> tasks, Executor executor) {
  return std::ranges::count_if(tasks, [&](const HandshakeTask& task) { return task.executor == executor; });
}

// The completion time is the requester's wait. An operation's time bounds the delay of its target.
void log_handshake(const char* name, base::Nanos request_time, std::span<const HandshakeTask> tasks) {
  base::Nanos completion_time = request_time;
  base::Nanos max_operation_time = 0;
  for (const HandshakeTask& task : tasks) {
    if (task.executor == Executor::kNone) continue;
    completion_time = std::max(completion_time, task.end_time);
    max_operation_time = std::max(max_operation_time, task.end_time - task.start_time);
    if (!handshake_log.is_enabled(LogLevel::kDebug)) continue;
    handshake_log.write_line_at(task.end_time,
                                std::format("Operation \"{}\", Executed by: {}, Time to start: {} ns, Duration: {} ns",
                                            name, task.executor == Executor::kTarget ? "target" : "requester",
                                            task.start_time - request_time, task.end_time - task.start_time),
                                LogLevel::kDebug);
  }
  handshake_log.write_line_at(completion_time,
                              std::format("Handshake \"{}\", Targeted threads: {}, Executed by requesting thread: {}, "
                                          "Total completion time: {} ns, Longest operation: {} ns",
                                          name, tasks.size(), count_tasks(tasks, Executor::kRequester),
                                          completion_time - request_time, max_operation_time));
}

// Must not be unwound, because the queues refer to its frame.
std::size_t run_handshake(Mutator& self, std::span<const std::shared_ptr<HandshakeQueue>> queues, const char* name,
                          HandshakeOperation operation) {
  TESSERA_ASSERT(!self.is_blocked && base::held_lock_ranks == 0 && !NoSafepointScope::is_active());
  const base::Nanos request_time = base::get_uptime();
  std::vector<HandshakeTask> tasks(queues.size());
  std::atomic<std::uint32_t> pending_count = tasks.size();
  inject_stress_delay();
  // All targets get the request first, so that their times to reach a poll overlap.
  for (std::size_t index = 0; index < tasks.size(); ++index) {
    tasks[index].operation = &operation;
    tasks[index].pending_count = &pending_count;
    queues[index]->add_task(tasks[index]);
    poll_safepoint(self);
  }

  std::vector<std::size_t> queued_indices(tasks.size());
  std::ranges::iota(queued_indices, 0);
  const auto execute_for_blocked_targets = [&] {
    std::erase_if(queued_indices, [&](std::size_t index) {
      poll_safepoint(self);
      return queues[index]->try_execute_task(tasks[index], self);
    });
  };
  execute_for_blocked_targets();
  for (const base::Nanos deadline = base::get_uptime() + kSpinNanos;
       pending_count != 0 && base::get_uptime() < deadline;)
    poll_safepoint(self);
  for (std::uint32_t count = pending_count; count != 0; count = pending_count) {
    {
      const BlockedScope blocked(self);
      base::wait_while_equal(pending_count, count, &kRecheckInterval);
    }
    execute_for_blocked_targets();
  }

  if (handshake_log.is_enabled()) log_handshake(name, request_time, tasks);
  return tasks.size() - count_tasks(tasks, Executor::kNone);
}

}  // namespace

bool handshake_mutator(Mutator& self, const Mutator* target, const char* name, HandshakeOperation operation) {
  const base::InfallibleAllocationScope infallible;
  const std::shared_ptr<HandshakeQueue> queue = self.safepoints->find_handshake_queue(target);
  return queue != nullptr && run_handshake(self, {&queue, 1}, name, operation) != 0;
}

std::size_t handshake_all_mutators(Mutator& self, const char* name, HandshakeOperation operation) {
  const base::InfallibleAllocationScope infallible;
  return run_handshake(self, self.safepoints->get_handshake_queues(), name, operation);
}

}  // namespace tessera::gc
