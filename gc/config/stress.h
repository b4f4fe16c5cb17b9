// Seeded fault injection, which makes rare paths frequent.
#pragma once

#include <cstdint>
#include <utility>

#include "gc/config/heap_flags.h"

namespace tessera::gc {

// The next number of the global sequence that GCStressSeed seeds. Thread-safe.
std::uint64_t draw_stress_random();
void restart_stress_sequence();
// True with a probability of `percent`.
inline bool draw_stress_percent(std::int64_t percent) {
  return percent != 0 && std::cmp_less(draw_stress_random() % 100, percent);
}

void delay_randomly();
// Call it where threads race.
inline void inject_stress_delay() {
  if (*stress_delays) [[unlikely]] {
    delay_randomly();
  }
}

}  // namespace tessera::gc
