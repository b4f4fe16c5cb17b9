#include "vm/concurrency/monitors.h"

#include <algorithm>
#include <boost/intrusive/list.hpp>

#include "base/mutex.h"
#include "gc/threads/suspension.h"
#include "vm/concurrency/blocking.h"
#include "vm/runtime/objects.h"

namespace tessera::vm {
namespace {

using gc::Header;

// About a microsecond: longer than most critical sections, and far shorter than a context switch.
constexpr int kSpinCount = 50;

// A queued thread, on its own stack. Everything is guarded by its bucket's lock, which only running threads take, so
// the handle may be read.
struct Waiter : boost::intrusive::list_base_hook<> {
  Waiter(Thread& self, Handle monitor, bool needs_lock) : thread(self), object(monitor), is_entering(needs_lock) {}

  Thread& thread;
  Handle object;
  bool is_entering;  // else it waits for a notify
};

struct alignas(64) Bucket {
  base::Mutex<base::LockRank::kMonitorBucket> mutex;
  boost::intrusive::list<Waiter, boost::intrusive::constant_time_size<false>> waiters;

  Waiter* find_first_waiter(Ref object, bool is_entering) {
    auto it = std::ranges::find_if(
        waiters, [&](const Waiter& waiter) { return *waiter.object == object && waiter.is_entering == is_entering; });
    return it != waiters.end() ? &*it : nullptr;
  }
  void remove_waiter(Waiter& waiter) { waiters.erase(waiters.iterator_to(waiter)); }
};

constexpr std::size_t kBucketCount = 256;
Bucket* const buckets = new Bucket[kBucketCount];

Bucket& get_bucket(Thread& thread, Ref object) { return buckets[get_identity_hash(thread, object) % kBucketCount]; }

std::atomic_ref<std::uint64_t> get_atomic_header(Ref object) { return std::atomic_ref(*object.get_header_address()); }

bool try_lock_object(Ref object) {
  return (object.get_header().bits & Header::kLocked) == 0 &&
         (get_atomic_header(object).fetch_or(Header::kLocked) & Header::kLocked) == 0;
}

bool spin_to_lock(Thread& thread, Ref object) {
  for (int spin = 0; spin < kSpinCount && !thread.is_poll_requested(); ++spin) {
    if (try_lock_object(object)) return true;
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
  }
  return false;
}

// Sleeps until an unlocking thread dequeues `waiter`, or dequeues it itself once `should_cancel()` is true.
template <class CancelPredicate>
void sleep_in_queue(Thread& thread, Bucket& bucket, Waiter& waiter, Deadline deadline, CancelPredicate should_cancel) {
  for (;;) {
    thread.parker->wakeup.wait_for_signal(thread, deadline);
    std::lock_guard guard(bucket.mutex);
    if (waiter.is_linked() && should_cancel()) bucket.remove_waiter(waiter);
    if (!waiter.is_linked()) return;
  }
}

void lock_contended_monitor(Thread& thread, Handle object) {
  Bucket& bucket = get_bucket(thread, *object);
  while (!spin_to_lock(thread, *object)) {
    Waiter waiter(thread, object, true);
    {
      std::lock_guard guard(bucket.mutex);
      // Either this acquires the lock, or the `contended` bit forces its owner to lock this bucket to release it.
      if ((get_atomic_header(*object).fetch_or(Header::kContended | Header::kLocked) & Header::kLocked) == 0) break;
      bucket.waiters.push_back(waiter);
    }
    sleep_in_queue(thread, bucket, waiter, Deadline::make_infinite(), [] { return false; });
  }
}

// Clears the `locked` bit and wakes the first queued thread, which then competes for the lock with all others.
void unlock_object(Thread& thread, Ref object) {
  std::uint64_t header = object.get_header().bits;
  TESSERA_ASSERT((header & Header::kLocked) != 0);
  while ((header & Header::kContended) == 0) {
    if (get_atomic_header(object).compare_exchange_weak(header, header & ~Header::kLocked)) return;
  }
  Bucket& bucket = get_bucket(thread, object);
  Parker* successor_parker = nullptr;
  {
    std::lock_guard guard(bucket.mutex);
    if (Waiter* successor = bucket.find_first_waiter(object, true)) {
      successor_parker = successor->thread.parker;
      bucket.remove_waiter(*successor);
    }
    get_atomic_header(object).fetch_and(
        ~(Header::kLocked | (bucket.find_first_waiter(object, true) == nullptr ? Header::kContended : 0)));
  }
  if (successor_parker != nullptr) successor_parker->wakeup.post_signal();
}

// Blocks until this thread has set the `locked` bit.
void lock_object(Thread& thread, Handle object) {
  if (spin_to_lock(thread, *object)) return;  // fails if the thread is suspended, which is a poll request
  thread.blocked_on = *object;
  ThreadStatusScope status(thread, ThreadStatus::kBlocked);
  gc::acquire_when_not_suspended(
      thread, [&] { lock_contended_monitor(thread, object); }, [&] { unlock_object(thread, *object); });
  thread.blocked_on = {};
}

void require_owner(Thread& thread, Ref object) {
  if (!holds_monitor(thread, object))
    throw_java_exception(thread, "IllegalMonitorStateException", "current thread is not owner");
}

}  // namespace

bool holds_monitor(const Thread& thread, Ref object) {
  return (object.get_header().bits & Header::kLocked) != 0 && thread.locks.find_newest_entry(object) != nullptr;
}

void enter_monitor(Thread& thread, Handle object) {
  bool is_nested = holds_monitor(thread, *object);
  if (!is_nested) lock_object(thread, object);
  thread.locks.push_lock(*object, is_nested);
}

void enter_monitor_or_throw_async(Thread& thread, Handle object) {
  enter_monitor(thread, object);
  if (thread.async_exception) release_monitor(thread, *object);
  check_async_exception(thread);
}

bool release_monitor(Thread& thread, Ref object) {
  const gc::NoSafepointScope no_safepoint;
  HeldLock* entry = thread.locks.find_newest_entry(object);
  if (entry == nullptr) return false;
  if (entry->is_nested == 0) unlock_object(thread, object);
  thread.locks.top = std::copy(entry + 1, thread.locks.top, entry);
  return true;
}

void exit_monitor(Thread& thread, Ref object) {
  if (!release_monitor(thread, object)) require_owner(thread, object);
}

void wait_on_monitor(Thread& thread, Handle object, std::int64_t timeout_ms) {
  if (timeout_ms < 0) throw_java_exception(thread, "IllegalArgumentException", "timeout value is negative");
  require_owner(thread, *object);
  check_interrupt(thread);
  Deadline deadline = timeout_ms == 0 ? Deadline::make_infinite() : Deadline::from_timeout_ms(timeout_ms);
  Bucket& bucket = get_bucket(thread, *object);
  Waiter waiter(thread, object, false);
  {
    std::lock_guard guard(bucket.mutex);
    get_atomic_header(*object).fetch_or(Header::kHasWaiters);
    bucket.waiters.push_back(waiter);
  }
  thread.waiting_on = *object;
  {
    ThreadStatusScope status(thread, timeout_ms == 0 ? ThreadStatus::kWaiting : ThreadStatus::kTimedWaiting);
    // A suspended thread must not consume the wake-up of an unlock, so it blocks in lock_object.
    const gc::DeferredSuspensionScope deferred(thread);
    unlock_object(thread, *object);
    sleep_in_queue(thread, bucket, waiter, deadline, [&] { return is_interrupted(thread) || deadline.has_expired(); });
  }
  lock_object(thread, object);
  thread.waiting_on = {};
  // A notified thread returns normally and keeps its interrupt, so that no notification is lost.
  if (!waiter.is_entering) check_interrupt(thread);
  check_async_exception(thread);
}

void notify_monitor(Thread& thread, Ref object, bool notify_all) {
  require_owner(thread, object);
  if ((object.get_header().bits & Header::kHasWaiters) == 0) return;
  Bucket& bucket = get_bucket(thread, object);
  std::lock_guard guard(bucket.mutex);
  // Notified threads stay blocked, now queued for the lock that this thread holds.
  bool has_notified = false;
  for (Waiter& waiter : bucket.waiters) {
    if (*waiter.object != object || waiter.is_entering) continue;
    if (has_notified && !notify_all) return;
    has_notified = waiter.is_entering = true;
    set_thread_status(waiter.thread.object, ThreadStatus::kBlocked);
    get_atomic_header(object).fetch_or(Header::kContended);
  }
  get_atomic_header(object).fetch_and(~Header::kHasWaiters);
}

}  // namespace tessera::vm
