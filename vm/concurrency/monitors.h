// Java's monitors, with no monitor objects.
//
// The header's `locked` bit is set while a thread holds the object, and the lock stacks identify the owner. A thread
// that must wait queues in a fixed table, indexed by the object's identity hash, and sets a header bit that forces the
// owner onto the slow path. So there is no inflation, no deflation and nothing for the collectors to sweep.
#pragma once

#include "vm/threads/thread.h"

namespace tessera::vm {

// The fast paths reach no safepoint. They return false, with nothing done, if the slow path must run.
inline bool try_enter_monitor(Thread& thread, Ref object) {
  HeldLock* top = thread.locks.top;
  if (top == thread.locks.limit) return false;
  std::uint64_t header = object.get_header().bits;
  bool is_nested = (header & gc::Header::kLocked) != 0;
  if (is_nested ? top[-1].object != object
                : !__atomic_compare_exchange_n(object.get_header_address(), &header, header | gc::Header::kLocked,
                                               false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
    return false;
  }
  *top = {object, is_nested};
  thread.locks.top = top + 1;
  return true;
}

inline bool try_exit_monitor(Thread& thread, Ref object) {
  HeldLock* top_entry = thread.locks.top - 1;
  if (top_entry->object != object) return false;
  if (top_entry->is_nested == 0) {
    std::uint64_t header = object.get_header().bits & ~gc::Header::kContended;
    if (!__atomic_compare_exchange_n(object.get_header_address(), &header, header & ~gc::Header::kLocked, false,
                                     __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
      return false;
    }
  }
  thread.locks.top = top_entry;
  return true;
}

// `object` is not null in any of these.
void enter_monitor(Thread& thread, Handle object);
// For monitorenter. Throws the exception of a Thread.stop that arrived while it was blocked, without the monitor.
void enter_monitor_or_throw_async(Thread& thread, Handle object);
// Returns false if the thread does not hold it. Reaches no safepoint.
bool release_monitor(Thread& thread, Ref object);
bool holds_monitor(const Thread& thread, Ref object);

// These throw IllegalMonitorStateException.
void exit_monitor(Thread& thread, Ref object);
void wait_on_monitor(Thread& thread, Handle object, std::int64_t timeout_ms);
void notify_monitor(Thread& thread, Ref object, bool notify_all);

// `synchronized`, in C++.
class MonitorScope {
 public:
  MonitorScope(Thread& thread, Handle object) : thread_(thread), object_(object) {
    if (object_) enter_monitor(thread_, object_);
  }
  ~MonitorScope() {
    if (object_) release_monitor(thread_, *object_);
  }

 private:
  Thread& thread_;
  Handle object_;
};

}  // namespace tessera::vm
