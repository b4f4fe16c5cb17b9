// The two kinds of TOML file that users write: experiments and workload suites.
#pragma once

#include "experiments/plan/experiment.h"

namespace tessera::lab {

// Errors include the path and line number. The returned `directory` is absolute and defaults to the file's parent.
ExperimentOptions read_experiment_file(const fs::path& path);
std::string format_experiment_file(const ExperimentOptions& options);

struct SuiteEntry {
  std::string name;
  std::string group;
  std::string heap;
  long release = 8;
  std::vector<NameValue> jars;  // Debian package, and the pattern of its jar's name
};

std::vector<SuiteEntry> read_suite_file(const fs::path& path);

}  // namespace tessera::lab
