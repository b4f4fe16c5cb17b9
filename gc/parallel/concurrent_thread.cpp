#include "gc/parallel/concurrent_thread.h"

#include "base/native_resources.h"
#include "gc/config/stress.h"

namespace tessera::gc {

void ConcurrentThread::wake_thread() {
  const std::lock_guard guard(lock_);
  is_wake_requested_ = true;
  if (!thread_.joinable() && !is_stopping_) {
    thread_ = base::try_start_thread("GC Concurrent", [this] { run_thread_loop(); });
    if (!thread_.joinable()) base::exit_at_resource_limit("unable to create the collector's concurrent thread");
  }
  state_changed_.notify_all();
}

void ConcurrentThread::stop_thread() {
  {
    const std::lock_guard guard(lock_);
    is_stopping_ = true;
  }
  state_changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void ConcurrentThread::run_thread_loop() {
  parts_.attach_thread(self_, ThreadRole::kCollectorThread);
  while (!is_stopping_) {
    {
      const BlockedScope blocked(self_);
      std::unique_lock guard(lock_);
      const auto has_work = [&] { return is_wake_requested_ || is_stopping_; };
      if (period_ != 0) {
        state_changed_.wait_for(guard, std::chrono::nanoseconds(period_), has_work);
      } else {
        state_changed_.wait(guard, has_work);
      }
      is_wake_requested_ = false;
    }
    if (!is_stopping_) body_();
  }
  parts_.detach_thread(self_);
}

void ConcurrentThread::begin_cycle(int id) {
  TESSERA_ASSERT(parts_.safepoint_scope != nullptr && !is_in_cycle_ && !is_aborted_);
  cycle_id_ = id;
  is_in_cycle_ = true;
  wake_thread();
}

void ConcurrentThread::end_cycle() {
  const std::lock_guard guard(lock_);
  is_aborted_ = false;
  is_in_cycle_ = false;
  ++ended_cycle_count_;
  state_changed_.notify_all();
}

void ConcurrentThread::wait_for_cycle_end(Mutator& waiter) {
  const BlockedScope blocked(waiter);
  std::unique_lock guard(lock_);
  const std::uint64_t initial_ended_count = ended_cycle_count_;
  state_changed_.wait(guard, [&] { return !is_in_cycle_ || ended_cycle_count_ != initial_ended_count; });
}

bool ConcurrentThread::yield_and_check(Mutator& thread) {
  inject_stress_delay();
  if (thread.is_poll_requested()) thread.block_at_safepoint();
  return !is_aborted_.load(std::memory_order_relaxed) && !is_stopping_.load(std::memory_order_relaxed);
}

void ConcurrentThread::interrupt_cycle_for_stress() {
  if (!draw_stress_percent(*stress_cycle_interruption)) return;
  {
    // Gives the mutators time to observe the state of this phase.
    const BlockedScope blocked(self_);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  const SafepointScope safepoint_scope(parts_, self_, "CollectForStress", [&] { return yield_and_check(); });
  if (safepoint_scope) parts_.collector->collect({Cause::kStress, Effort::kFull});
}

bool ConcurrentThread::run_phase(const char* name, base::FunctionRef<void()> work, bool is_detail) {
  if (!yield_and_check()) return false;
  ConcurrentEvent event{.id = cycle_id_, .name = name, .is_detail = is_detail, .start = base::get_uptime()};
  const auto publish_event = [&] {
    parts_.reporter.record_event(event);
    const BlockedScope blocked(self_);
    parts_.reporter.publish_events();
  };
  const char* const enclosing_phase = parts_.reporter.concurrent_phase.exchange(name);
  publish_event();
  interrupt_cycle_for_stress();
  if (yield_and_check()) work();
  interrupt_cycle_for_stress();
  event.is_aborted = !yield_and_check();
  event.end = base::get_uptime();
  publish_event();
  parts_.reporter.concurrent_phase = enclosing_phase;
  return yield_and_check();
}

bool ConcurrentThread::run_pause(PauseKind kind, base::FunctionRef<void(Pause&)> work, Cause cause) {
  if (const SafepointScope safepoint_scope(parts_, self_, "ConcurrentCyclePause", [&] { return yield_and_check(); });
      safepoint_scope) {
    Pause pause(parts_, kind, cause, cycle_id_);
    work(pause);
  }
  return yield_and_check();
}

void ConcurrentThread::mark_concurrently(Marker& marker, base::FunctionRef<void()> step_callback) {
  {
    const BlockedScope blocked(self_);  // a pause must not wait for a page fault
    parts_.mark_bitmap.populate_pages();
  }
  if (!yield_and_check()) return;
  StealingGroup group(*conc_gc_threads);
  std::vector<std::jthread> worker_threads;  // optional: this thread can finish marking alone
  for (unsigned worker = 1; worker < *conc_gc_threads; ++worker) {
    worker_threads.push_back(base::try_start_thread("GC Marker", [&, worker] {
      Mutator worker_mutator;
      parts_.attach_thread(worker_mutator, ThreadRole::kCollectorThread);
      if (yield_and_check(worker_mutator))
        marker.run_worker(group, worker, [&] { return yield_and_check(worker_mutator); });
      parts_.detach_thread(worker_mutator);
    }));
  }
  marker.run_worker(group, 0, [&] {
    step_callback();
    return yield_and_check();
  });
  const BlockedScope blocked(self_);
  worker_threads.clear();
}

}  // namespace tessera::gc
