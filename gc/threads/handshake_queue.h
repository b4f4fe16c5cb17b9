// The target's side of the handshake protocol: the operations that are pending for one mutator.
//
// Invariants:
//  1. kHandshakeRequest is set in the owner's poll word while a task is queued or executing.
//  2. A task executes under the queue's lock. An owner that leaves the blocked state sees the request and takes that
//     lock, so it waits for a requester's execution.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "base/clock.h"
#include "base/mutex.h"
#include "gc/threads/handshake.h"

namespace tessera::gc {

// One handshake's operation for one target. It belongs to the requester, which frees it when `pending_count` is zero.
struct HandshakeTask {
  enum class Executor : std::uint8_t { kNone, kTarget, kRequester };

  const HandshakeOperation* operation = nullptr;
  std::atomic<std::uint32_t>* pending_count = nullptr;  // of the handshake's tasks; the requester sleeps on it
  std::atomic<Executor> executor = Executor::kNone;     // stays kNone if the target detaches
  base::Nanos start_time = 0;
  base::Nanos end_time = 0;
};

// Requesters share its ownership, so it may outlive its mutator.
class HandshakeQueue {
 public:
  explicit HandshakeQueue(Mutator& owner) : owner_(&owner) {}

  // For a requester. If the queue is closed, the task completes without an execution.
  void add_task(HandshakeTask& task);
  // For the task's requester. Returns false if the task is still queued, because the owner is running.
  bool try_execute_task(HandshakeTask& task, Mutator& requester);

  // For the owner, which is running.
  void execute_tasks();
  // Completes the queued tasks without executing them.
  void close_queue();

 private:
  void execute_task(HandshakeTask& task, Mutator& executor);

  base::Mutex<base::LockRank::kHandshakeQueue> lock_;
  Mutator* owner_;  // null once the queue is closed
  std::vector<HandshakeTask*> tasks_;
};

}  // namespace tessera::gc
