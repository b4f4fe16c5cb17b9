#include "gc/config/stress.h"

#include <sched.h>
#include <unistd.h>

#include <atomic>

namespace tessera::gc {
namespace {

std::atomic<std::uint64_t> draw_count = 0;

}  // namespace

std::uint64_t draw_stress_random() {
  // A counter through a multiplicative hash, so that threads need no lock.
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  std::uint64_t bits = draw_count.fetch_add(1, std::memory_order_relaxed) + *stress_seed * kGoldenRatio;
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 29) * kGoldenRatio;
  return bits >> 16;
}

void restart_stress_sequence() { draw_count = 0; }

void delay_randomly() {
  const std::uint64_t random_value = draw_stress_random();
  if (random_value % 256 == 0) {
    usleep(random_value / 256 % 200);
  } else if (random_value % 64 == 0) {
    sched_yield();
  }
}

}  // namespace tessera::gc
