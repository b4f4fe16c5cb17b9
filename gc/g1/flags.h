// G1's own flags.
#pragma once

#include "gc/flags/flag.h"
#include "gc/g1/records.h"

namespace tessera::gc {

extern BoolFlag use_g1;
extern StringFlag g1_policy;
extern IntFlag g1_periodic_interval;
extern DoubleFlag g1_periodic_load_threshold;

// Throws FlagError.
void adjust_g1_flags();
PolicySettings make_policy_settings();

}  // namespace tessera::gc
