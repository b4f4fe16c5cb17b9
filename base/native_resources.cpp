#include "base/native_resources.h"

#include <pthread.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <new>
#include <system_error>
#include <utility>

namespace tessera::base {
namespace {

// Writable, so that it counts towards every kind of limit, and never touched.
constexpr std::size_t kReserveBytes = std::size_t{32} << 20;
std::atomic<void*> reserve = nullptr;
// Incremented after each release, so that a thread that lost the race for the reserve tries again too.
unsigned release_count = 0;
std::mutex reserve_lock;

}  // namespace

void exit_at_resource_limit(std::string_view message) {
  std::fprintf(stderr, "Error: %.*s\n", static_cast<int>(message.size()), message.data());
  std::fflush(nullptr);
  std::_Exit(1);
}

void InfallibleAllocationScope::replenish_reserve() {
  if (reserve != nullptr) return;
  const std::lock_guard guard(reserve_lock);
  std::set_new_handler(handle_allocation_failure);
  if (reserve != nullptr) return;
  void* const memory = mmap(nullptr, kReserveBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory != MAP_FAILED) reserve = memory;
}

void InfallibleAllocationScope::handle_allocation_failure() {
  if (depth_ == 0) throw std::bad_alloc();
  thread_local unsigned seen_release_count = 0;
  const std::lock_guard guard(reserve_lock);
  if (void* const memory = reserve.exchange(nullptr)) {
    munmap(memory, kReserveBytes);
    ++release_count;
  }
  if (std::exchange(seen_release_count, release_count) == release_count) {
    exit_at_resource_limit("out of native memory: operator new failed in code that cannot throw OutOfMemoryError");
  }
}

std::jthread try_start_thread(const char* name, std::function<void()> body) {
  try {
    return std::jthread([name, body = std::move(body)] {
      pthread_setname_np(pthread_self(), name);
      const InfallibleAllocationScope infallible;
      body();
    });
  } catch (const std::system_error&) {
    return {};
  }
}

}  // namespace tessera::base
