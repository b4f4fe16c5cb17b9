#include "experiments/support/parallel.h"

#include <tbb/parallel_for.h>

namespace tessera::lab {

void run_in_parallel(std::size_t count, const std::function<void(std::size_t)>& job) {
  tbb::parallel_for(std::size_t{0}, count, job);
}

}  // namespace tessera::lab
