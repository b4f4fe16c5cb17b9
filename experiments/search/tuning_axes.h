// The search space of tuning.
#pragma once

#include "experiments/plan/planner.h"

namespace tessera::lab {

// A VM and collector, and the flags to search under it.
struct TuningSpace {
  Setting base;
  std::vector<Axis> axes;
};

// One space for each base setting; the first has the starting flags. The axes are the user's, or else the defaults for
// the collector, without those that have no effect under the base. Throws if a user's axis has no effect in any space.
std::vector<TuningSpace> get_tuning_spaces(const Plan& plan, const Planner& planner);

}  // namespace tessera::lab
