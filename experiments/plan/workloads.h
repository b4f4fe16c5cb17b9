// The programs that an experiment runs: bundled workloads, or the user's own.
#pragma once

#include "experiments/plan/plan.h"

namespace tessera::lab {

// Bundled workloads get a class path under `classes_directory`, which compile_workloads populates.
std::vector<Workload> find_workloads(const Experiment& experiment, const fs::path& classes_directory);
void compile_workloads(const Experiment& experiment, const fs::path& classes_directory);

// The bundled workloads by group, for --help.
std::string describe_bundled_workloads();

}  // namespace tessera::lab
