// Runs one program or service once, and measures it.
#pragma once

#include "experiments/run/results_directory.h"

namespace tessera::lab {

// A program failure is returned as a result. A lab error, such as a full disk, is thrown; the run stays unfinished.
RunResult execute_run(const Plan& plan, const Cell& cell, std::size_t repetition, const fs::path& directory);

}  // namespace tessera::lab
