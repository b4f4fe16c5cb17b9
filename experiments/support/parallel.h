#pragma once

#include <cstddef>
#include <functional>

namespace tessera::lab {

// Calls job(0) to job(count - 1) on all cores, and rethrows the first exception. Never call it during a timed run.
void run_in_parallel(std::size_t count, const std::function<void(std::size_t)>& job);

}  // namespace tessera::lab
