#include "base/clock.h"

#include <sys/resource.h>

#include <ctime>

namespace tessera::base {
namespace {

constexpr Nanos kNanosPerSecond = 1'000'000'000;

Nanos read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * kNanosPerSecond + now.tv_nsec;
}

Nanos to_nanos(timeval time) { return time.tv_sec * kNanosPerSecond + time.tv_usec * 1000; }

const Nanos monotonic_start = get_monotonic_nanos();
const Nanos wall_start = get_epoch_nanos();

}  // namespace

Nanos get_monotonic_nanos() { return read_clock(CLOCK_MONOTONIC); }
Nanos get_epoch_nanos() { return read_clock(CLOCK_REALTIME); }
Nanos get_uptime() { return get_monotonic_nanos() - monotonic_start; }
Nanos get_start_time() { return wall_start; }

CpuTime get_process_cpu_time() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {to_nanos(usage.ru_utime), to_nanos(usage.ru_stime)};
}

}  // namespace tessera::base
