#include "vm/threads/parker.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <vector>

#include "base/clock.h"
#include "base/mutex.h"
#include "vm/threads/thread.h"

namespace tessera::vm {
namespace {

constexpr std::int64_t kNanosPerMilli = 1'000'000;
constexpr std::int64_t kNanosPerSecond = 1'000'000'000;

base::Mutex<base::LockRank::kParkerPool> pool_mutex;
std::vector<Parker*>& pool = *new std::vector<Parker*>;

}  // namespace

Deadline Deadline::from_timeout_ns(std::int64_t timeout_ns) {
  std::int64_t now_ns = base::get_monotonic_nanos();
  return {now_ns + std::clamp<std::int64_t>(timeout_ns, 0, INT64_MAX - now_ns)};
}

Deadline Deadline::from_timeout_ms(std::int64_t timeout_ms) {
  return from_timeout_ns(std::clamp<std::int64_t>(timeout_ms, 0, INT64_MAX / kNanosPerMilli) * kNanosPerMilli);
}

bool Deadline::has_expired() const { return time_ns != INT64_MAX && base::get_monotonic_nanos() >= time_ns; }

void Event::post_signal() {
  if (state_.exchange(kSignalled) == kSleeping) syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, 1);
}

void Event::wait_for_signal(Thread& thread, Deadline deadline) {
  if (State expected_state = kEmpty; state_.compare_exchange_strong(expected_state, kSleeping)) {
    gc::BlockedScope blocked_scope(thread);
    timespec absolute_timeout{deadline.time_ns / kNanosPerSecond, deadline.time_ns % kNanosPerSecond};
    syscall(SYS_futex, &state_, FUTEX_WAIT_BITSET_PRIVATE, kSleeping,
            deadline.time_ns != INT64_MAX ? &absolute_timeout : nullptr, nullptr, FUTEX_BITSET_MATCH_ANY);
  }
  state_.exchange(kEmpty);
}

Parker* Parker::acquire_from_pool() {
  std::lock_guard guard(pool_mutex);
  if (pool.empty()) return new Parker;
  Parker* parker = pool.back();
  pool.pop_back();
  parker->permit.clear_signal();
  return parker;
}

void Parker::release_to_pool(Parker* parker) {
  std::lock_guard guard(pool_mutex);
  pool.push_back(parker);
}

}  // namespace tessera::vm
