// Waiting for another worker of the same pause.
#pragma once

#include <unistd.h>

#include "base/clock.h"

namespace tessera::gc {

// Spins first, since the other worker usually finishes soon, and then sleeps in case that worker needs this processor.
// It never yields: on a loaded machine that gives a whole time slice to another process.
class Backoff {
 public:
  void spin_or_sleep() {
    constexpr base::Nanos kSpinNanos = 300'000;
    if (base::get_uptime() - start_time_ > kSpinNanos) usleep(1);
  }

 private:
  const base::Nanos start_time_ = base::get_uptime();
};

}  // namespace tessera::gc
