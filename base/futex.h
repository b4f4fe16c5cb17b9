// Futex wait and wake on a 32-bit word. std::atomic::wait has no timeout, and spins and yields before it blocks.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <cstdint>
#include <ctime>

namespace tessera::base {

// May return spuriously, so the caller tests its condition again. A null `timeout` is unlimited.
inline void wait_while_equal(std::atomic<std::uint32_t>& word, std::uint32_t value, const timespec* timeout = nullptr) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, timeout, nullptr, 0);
}

inline void wake_waiters(std::atomic<std::uint32_t>& word, int max_count = INT_MAX) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, max_count, nullptr, nullptr, 0);
}

}  // namespace tessera::base
