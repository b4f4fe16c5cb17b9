#include "base/system_limits.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <format>
#include <fstream>

#include "base/text.h"

namespace tessera::base {
namespace {

// A file that is missing, or contains "max" or -1, sets no limit.
void add_memory_limit(ContainerLimits& limits, std::istream&& file) {
  if (std::int64_t bytes = 0; file >> bytes && bytes > 0)
    limits.memory_bytes = std::min<std::size_t>(limits.memory_bytes, bytes);
}

void add_processor_limit(ContainerLimits& limits, std::istream& quota_file, std::istream& period_file) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (quota_file >> quota && period_file >> period && quota > 0 && period > 0) {
    limits.processor_count = std::min<std::size_t>(limits.processor_count, (quota - 1) / period + 1);
  }
}

// Version 2 has one hierarchy, whose controller has no name. Version 1 has one for each controller.
void add_limits(ContainerLimits& limits, std::string_view controller, const std::string& directory) {
  if (controller.empty()) {
    add_memory_limit(limits, std::ifstream(directory + "/memory.max"));
    std::ifstream cpu_max(directory + "/cpu.max");
    add_processor_limit(limits, cpu_max, cpu_max);
  } else if (controller == "memory") {
    add_memory_limit(limits, std::ifstream(directory + "/memory.limit_in_bytes"));
  } else if (controller == "cpu") {
    std::ifstream quota(directory + "/cpu.cfs_quota_us");
    std::ifstream period(directory + "/cpu.cfs_period_us");
    add_processor_limit(limits, quota, period);
  }
}

const ContainerLimits& get_process_limits() {
  static const ContainerLimits limits = read_container_limits("");
  return limits;
}

}  // namespace

ContainerLimits read_container_limits(const std::string& root_directory) {
  ContainerLimits limits;
  std::ifstream cgroup_file(root_directory + "/proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(cgroup_file, id, ':') &&
                                           std::getline(cgroup_file, controllers, ':') &&
                                           std::getline(cgroup_file, group);) {
    // In a container the process's group may be mounted at the root, while its path is the host's.
    group += '/';
    for (std::size_t slash_index = 0; (slash_index = group.rfind('/')) != std::string::npos;) {
      group.resize(slash_index);
      for (const std::string_view controller : split_string(controllers, ',')) {
        add_limits(limits, controller, std::format("{}/sys/fs/cgroup/{}{}", root_directory, controller, group));
      }
    }
  }
  return limits;
}

unsigned get_processor_limit() {
  cpu_set_t affinity_mask;
  const long processor_count = sched_getaffinity(0, sizeof affinity_mask, &affinity_mask) == 0
                                   ? CPU_COUNT(&affinity_mask)
                                   : sysconf(_SC_NPROCESSORS_ONLN);
  return std::min<std::size_t>(processor_count, get_process_limits().processor_count);
}

std::size_t get_address_space_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

std::size_t get_memory_limit() {
  return std::min<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), get_process_limits().memory_bytes);
}

}  // namespace tessera::base
