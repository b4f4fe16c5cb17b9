// A container's limits, read from mock cgroup files.
#include "base/system_limits.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace tessera::gc {
namespace {

namespace fs = std::filesystem;
using Limits = std::pair<std::size_t, std::size_t>;

Limits read_mock_limits(const char* cgroup_text, std::initializer_list<std::pair<std::string, const char*>> files) {
  std::string root = fs::temp_directory_path() / "tessera-cgroup-XXXXXX";
  const auto write_file = [root_directory = fs::path(mkdtemp(root.data()))](const std::string& name, const char* text) {
    fs::create_directories((root_directory / name).parent_path());
    std::ofstream(root_directory / name) << text;
  };
  write_file("proc/self/cgroup", cgroup_text);
  for (const auto& [name, text] : files) write_file("sys/fs/cgroup/" + name, text);
  const base::ContainerLimits limits = base::read_container_limits(root);
  fs::remove_all(root);
  return {limits.processor_count, limits.memory_bytes};
}

TEST(ContainerLimits, AreTheMinimumOverACgroupAndItsAncestors) {
  EXPECT_EQ(read_mock_limits("0::/pod/app\n", {{"pod/memory.max", "1000\n"},
                                               {"pod/app/memory.max", "max\n"},
                                               {"pod/cpu.max", "400000 100000\n"},
                                               {"pod/app/cpu.max", "150000 100000\n"}}),
            Limits(2, 1000));
}

TEST(ContainerLimits, AreReadFromCgroupV1EvenIfMountedAtTheRoot) {
  EXPECT_EQ(read_mock_limits("4:memory:/slurm/job\n2:cpu,cpuacct:/docker/1f\n0::/\n",
                             {{"memory/memory.limit_in_bytes", "9223372036854771712\n"},
                              {"memory/slurm/job/memory.limit_in_bytes", "2000\n"},
                              {"cpu/cpu.cfs_quota_us", "50000\n"},
                              {"cpu/cpu.cfs_period_us", "100000\n"}}),
            Limits(1, 2000));
}

TEST(ContainerLimits, MayBeAbsent) {
  EXPECT_EQ(read_mock_limits(
                "1:cpu:/\n0::/\n",
                {{"cpu/cpu.cfs_quota_us", "-1\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}, {"cpu.max", "max 100000\n"}}),
            Limits(SIZE_MAX, SIZE_MAX));
}

}  // namespace
}  // namespace tessera::gc
