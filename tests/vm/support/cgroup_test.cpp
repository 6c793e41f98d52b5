#include "support/cgroup.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace insula::vm {
namespace {

class Cgroup : public testing::Test {
 protected:
  ~Cgroup() override { std::filesystem::remove_all(root); }

  void write(const std::string& name, std::string_view text) const {
    const std::filesystem::path path = root + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream{path} << text << '\n';
  }

  const std::string root = testing::TempDir() + "insula-cgroup-" + std::to_string(getpid());
};

TEST_F(Cgroup, TakesTheTightestLimitOnTheWayToTheRoot) {
  write("/proc/self/cgroup", "0::/pod/app");
  write("/sys/fs/cgroup/pod/app/cpu.max", "max 100000");
  write("/sys/fs/cgroup/pod/app/memory.max", "1024");
  write("/sys/fs/cgroup/pod/cpu.max", "150000 100000");
  write("/sys/fs/cgroup/pod/memory.max", "max");
  write("/sys/fs/cgroup/cpu.max", "800000 100000");
  EXPECT_EQ(cgroup_processor_limit(root), 2);
  EXPECT_EQ(cgroup_memory_limit(root), 1024);
}

TEST_F(Cgroup, FindsAVersion1GroupThatIsMountedAsTheRoot) {
  write("/proc/self/cgroup", "5:cpuset:/other\n4:memory:/docker/a1\n3:cpu,cpuacct:/docker/a1");
  write("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "300000");
  write("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
  write("/sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "1000");
  write("/sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000");
  write("/sys/fs/cgroup/memory/memory.limit_in_bytes", "2048");
  EXPECT_EQ(cgroup_processor_limit(root), 3);
  EXPECT_EQ(cgroup_memory_limit(root), 2048);
}

TEST_F(Cgroup, MayHaveNoLimits) {
  write("/proc/self/cgroup", "1:cpu:/");
  write("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1");
  write("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
  EXPECT_EQ(cgroup_processor_limit(root), std::nullopt);
  EXPECT_EQ(cgroup_memory_limit(root), std::nullopt);
}

}  // namespace
}  // namespace insula::vm
