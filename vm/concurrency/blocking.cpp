#include "vm/concurrency/blocking.h"

#include "base/clock.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

constinit KnownField<ThreadStatus> status_field{thread_class, "threadStatus"};
constinit KnownField<bool> interrupted_field{thread_class, "interrupted"};
constinit KnownField<Parker*> parker_field{thread_class, "vmParker"};

}  // namespace

ThreadStatusScope::ThreadStatusScope(Thread& thread, ThreadStatus status)
    : thread_(thread), status_(status), start_nanos_(base::get_monotonic_nanos()) {
  ++(status == ThreadStatus::kBlocked ? thread.blocked_count : thread.waited_count);
  if (thread.object) set_thread_status(thread.object, status);
}

ThreadStatusScope::~ThreadStatusScope() {
  (status_ == ThreadStatus::kBlocked ? thread_.blocked_nanos : thread_.waited_nanos) +=
      base::get_monotonic_nanos() - start_nanos_;
  if (thread_.object) set_thread_status(thread_.object, ThreadStatus::kRunnable);
}

ThreadStatus get_thread_status(Ref thread_object) { return status_field.get_value(thread_object); }
void set_thread_status(Ref thread_object, ThreadStatus status) { status_field.set_value(thread_object, status); }

void set_parker(Ref thread_object, Parker* parker) { parker_field.set_value(thread_object, parker); }

bool is_interrupted(const Thread& thread) {
  return thread.async_exception || (thread.object && interrupted_field.get_value(thread.object));
}

void check_interrupt(Thread& thread, std::string_view message) {
  const bool was_interrupted = is_interrupted(thread);
  if (was_interrupted) interrupted_field.set_value(thread.object, false);
  check_async_exception(thread);
  if (was_interrupted) throw_java_exception(thread, "InterruptedException", message);
}

void interrupt_thread(Ref thread_object) {
  if (Parker* parker = parker_field.get_value(thread_object)) {
    parker->permit.post_signal();
    parker->wakeup.post_signal();
  }
}

void set_interrupted(Ref thread_object) {
  interrupted_field.set_value(thread_object, true);
  interrupt_thread(thread_object);
}

void sleep_current_thread(Thread& thread, std::int64_t timeout_ms) {
  if (timeout_ms < 0) throw_java_exception(thread, "IllegalArgumentException", "timeout value is negative");
  Deadline deadline = Deadline::from_timeout_ms(timeout_ms);
  {
    ThreadStatusScope status(thread, ThreadStatus::kSleeping);
    while (!is_interrupted(thread) && !deadline.has_expired()) thread.parker->wakeup.wait_for_signal(thread, deadline);
  }
  check_interrupt(thread, "sleep interrupted");
}

void park_current_thread(Thread& thread, Deadline deadline) {
  if (is_interrupted(thread)) {
    thread.parker->permit.clear_signal();
  } else {
    ThreadStatusScope status(thread,
                             deadline.time_ns == INT64_MAX ? ThreadStatus::kParked : ThreadStatus::kTimedParked);
    thread.parker->permit.wait_for_signal(thread, deadline);
  }
  check_async_exception(thread);
}

void unpark_java_thread(Ref thread_object) {
  if (Parker* parker = thread_object ? parker_field.get_value(thread_object) : nullptr) parker->permit.post_signal();
}

}  // namespace tessera::vm
