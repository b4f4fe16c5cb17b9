// The machine that runs are measured on.
#pragma once

#include <vector>

#include "experiments/support/files.h"

namespace tessera::lab {

std::string describe_machine();
std::string get_host_name();
std::vector<int> get_usable_cpus();
// The total CPU time of all processes on the usable CPUs.
double get_system_cpu_time_ms();

// Restricts the affinity of this process and its children to at most `count` CPUs. While the returned locks are held,
// other lab processes on the machine select other CPUs.
std::vector<FileDescriptor> pin_to_cpus(std::size_t count);

}  // namespace tessera::lab
