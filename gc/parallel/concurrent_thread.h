// The thread that runs a collector's concurrent cycles. It stops at safepoints like a mutator, so its work between two
// calls of yield_and_check is atomic with respect to pauses.
#pragma once

#include <condition_variable>
#include <functional>
#include <thread>

#include "base/mutex.h"
#include "gc/mark/marker.h"
#include "gc/pause/pause.h"

namespace tessera::gc {

class ConcurrentThread {
 public:
  // `body` runs after each wake_thread, and also every `period` if that is not zero.
  ConcurrentThread(HeapParts& parts, std::function<void()> body, base::Nanos period = 0)
      : parts_(parts), body_(std::move(body)), period_(period) {}

  // Callable from any thread, in pauses too. The first call starts the thread: make it in Collector::start_threads,
  // before the program can have reached the thread limit.
  void wake_thread();
  void stop_thread();

  // In a pause. A full collection aborts the cycle, after which the thread must not access the heap or the mark bitmap.
  void begin_cycle(int id);
  void abort_cycle() { is_aborted_ = is_in_cycle_.load(); }
  bool is_in_cycle() const { return is_in_cycle_; }
  // Waits, in the blocked state, until the current cycle has ended.
  void wait_for_cycle_end(Mutator& waiter);

  // Only the concurrent thread calls the following functions.
  Mutator& get_mutator() { return self_; }
  void end_cycle();
  // Polls for a safepoint. Returns false if the cycle must end immediately.
  bool yield_and_check() { return yield_and_check(self_); }
  // Runs `work` as a logged phase, unless the cycle must end. Returns yield_and_check().
  bool run_phase(const char* name, base::FunctionRef<void()> work, bool is_detail = false);
  // Like run_phase, but runs `work` in a pause.
  bool run_pause(PauseKind kind, base::FunctionRef<void(Pause&)> work, Cause cause = Cause::kNone);
  // Traces all that `marker` has queued, on ConcGCThreads threads. This thread calls `step_callback` frequently.
  void mark_concurrently(Marker& marker, base::FunctionRef<void()> step_callback);

 private:
  void run_thread_loop();
  void interrupt_cycle_for_stress();
  bool yield_and_check(Mutator& thread);

  HeapParts& parts_;
  const std::function<void()> body_;
  const base::Nanos period_;
  Mutator self_;
  base::Mutex<base::LockRank::kConcurrentThread> lock_;
  std::condition_variable_any state_changed_;
  bool is_wake_requested_ = false;
  std::uint64_t ended_cycle_count_ = 0;
  int cycle_id_ = 0;
  std::atomic<bool> is_stopping_ = false;
  std::atomic<bool> is_in_cycle_ = false;
  std::atomic<bool> is_aborted_ = false;
  std::jthread thread_;
};

}  // namespace tessera::gc
