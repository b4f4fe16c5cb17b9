#include "experiments/run/machine.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <format>

#include "experiments/support/error.h"

namespace tessera::lab {
namespace {

utsname get_uname() {
  utsname names = {};
  uname(&names);
  return names;
}

}  // namespace

std::string describe_machine() {
  std::string processor = get_uname().machine;
  for (const auto& line : split(read_file("/proc/cpuinfo"), '\n')) {
    if (line.starts_with("model name")) processor = trim(line.substr(line.find(':') + 1));
  }
  const double memory_gb = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / (1 << 30);
  return std::format("{}, {}, {:.0f} GB of memory, Linux {}", processor, format_count(get_usable_cpus().size(), "CPU"),
                     memory_gb, split(get_uname().release, '-').front());
}

std::string get_host_name() { return get_uname().nodename; }

std::vector<int> get_usable_cpus() {
  cpu_set_t set;
  sched_getaffinity(0, sizeof set, &set);
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) cpus.push_back(cpu);
  }
  return cpus;
}

double get_system_cpu_time_ms() {
  StringList labels;
  for (const int cpu : get_usable_cpus()) labels.push_back(std::format("cpu{}", cpu));
  double ticks = 0;
  for (const auto& line : split(read_file("/proc/stat"), '\n')) {
    if (!is_one_of(line.substr(0, line.find(' ')), labels)) continue;
    const StringList fields = split(line, ' ');
    for (const std::size_t field_index : {1, 2, 3, 8}) ticks += std::stod(fields.at(field_index));
  }
  return ticks * 1e3 / sysconf(_SC_CLK_TCK);
}

std::vector<FileDescriptor> pin_to_cpus(std::size_t count) {
  std::vector<FileDescriptor> locks;
  const std::vector<int> cpus = get_usable_cpus();
  if (cpus.size() <= count) return locks;
  cpu_set_t affinity;
  CPU_ZERO(&affinity);
  for (std::size_t i = 0; i < cpus.size() && locks.size() < count; ++i) {
    FileDescriptor lock = try_lock_file(std::format("/sys/devices/system/cpu/cpu{}", cpus[i]), O_RDONLY);
    if (lock.get() < 0) continue;
    locks.push_back(std::move(lock));
    CPU_SET(cpus[i], &affinity);
  }
  // CPUs are shared if too few are unlocked.
  for (std::size_t i = 0; static_cast<std::size_t>(CPU_COUNT(&affinity)) < count; ++i) CPU_SET(cpus[i], &affinity);
  if (sched_setaffinity(0, sizeof affinity, &affinity) != 0)
    throw_error("sched_setaffinity failed for {}: {}", format_count(count, "CPU"), std::strerror(errno));
  return locks;
}

}  // namespace tessera::lab
