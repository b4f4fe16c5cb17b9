// The VM's clocks. All time is read through these functions.
#pragma once

#include <cstdint>

namespace tessera::base {

using Nanos = std::int64_t;

Nanos get_monotonic_nanos();
// The wall clock, since 1970.
Nanos get_epoch_nanos();
inline std::int64_t get_epoch_millis() { return get_epoch_nanos() / 1'000'000; }

// Monotonic time since the VM was loaded.
Nanos get_uptime();
// The wall-clock time at which uptime was zero, since 1970.
Nanos get_start_time();

struct CpuTime {
  Nanos user = 0;
  Nanos system = 0;
};
CpuTime get_process_cpu_time();

constexpr double to_ms(Nanos time) { return static_cast<double>(time) / 1e6; }
constexpr Nanos from_ms(double ms) { return static_cast<Nanos>(ms * 1e6); }

}  // namespace tessera::base
