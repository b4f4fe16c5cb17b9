// The events that a thread blocks on. Parkers are pooled and never freed, so one may be signalled after its thread has
// ended; the cost is a spurious wake-up, which every user tolerates.
#pragma once

#include <atomic>
#include <cstdint>

namespace tessera::vm {

class Thread;

// A point on the monotonic clock.
struct Deadline {
  std::int64_t time_ns;

  static constexpr Deadline make_infinite() { return {INT64_MAX}; }
  static Deadline from_timeout_ns(std::int64_t timeout_ns);
  static Deadline from_timeout_ms(std::int64_t timeout_ms);
  bool has_expired() const;
};

// Holds at most one signal, for one waiting thread.
class Event {
 public:
  void post_signal();
  void clear_signal() { state_ = kEmpty; }
  // Consumes the signal, waiting for it in the blocked state. May return spuriously.
  void wait_for_signal(Thread& thread, Deadline deadline);

 private:
  enum State : std::uint32_t { kEmpty, kSignalled, kSleeping };
  std::atomic<State> state_ = kEmpty;
};

struct Parker {
  Event permit;  // LockSupport's
  Event wakeup;  // for monitors and sleep

  static Parker* acquire_from_pool();
  static void release_to_pool(Parker* parker);
};

}  // namespace tessera::vm
