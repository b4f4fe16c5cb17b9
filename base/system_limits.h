// The resources available to the process, within its CPU affinity and its container's limits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace tessera::base {

unsigned get_processor_limit();
// In bytes.
std::size_t get_memory_limit();
// ulimit -v, in bytes.
std::size_t get_address_space_limit();

struct ContainerLimits {
  std::size_t processor_count = SIZE_MAX;
  std::size_t memory_bytes = SIZE_MAX;
};

// The lowest limits of the process's control groups and their ancestors, in cgroups v1 or v2. `root_directory` contains
// /proc and /sys, and is "" outside tests.
ContainerLimits read_container_limits(const std::string& root_directory);

}  // namespace tessera::base
