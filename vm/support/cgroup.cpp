#include "support/cgroup.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <fstream>

#include "support/function_ref.h"

namespace insula::vm {
namespace {

using Limit = std::optional<std::size_t>;

// `limit_in` reads the folder of one group.
Limit tightest_limit(const std::string& root, std::string_view controller,
                     FunctionRef<Limit(const std::string& folder, bool is_v2)> limit_in) {
  Limit tightest;
  std::ifstream memberships{root + "/proc/self/cgroup"};
  for (std::string line; std::getline(memberships, line);) {  // "0::/group", or "3:cpu,cpuacct:/group"
    const bool is_v2 = line.starts_with("0::");
    std::string controllers = line.substr(0, line.find('/'));
    std::ranges::replace(controllers, ':', ',');
    if (!is_v2 && controllers.find(fmt::format(",{},", controller)) == std::string::npos) continue;
    const std::string mount = fmt::format("{}/sys/fs/cgroup/{}", root, is_v2 ? "" : controller);
    // In a container the group is often mounted as the root, whatever its path says; walking up finds that too.
    for (std::string group = line.substr(controllers.size());; group.resize(group.rfind('/'))) {
      if (const Limit limit = limit_in(mount + group, is_v2)) tightest = std::min(*limit, tightest.value_or(*limit));
      if (group.empty()) break;
    }
  }
  return tightest;
}

}  // namespace

std::optional<std::size_t> cgroup_memory_limit(const std::string& root) {
  return tightest_limit(root, "memory", [](const std::string& folder, bool is_v2) -> Limit {
    std::size_t bytes = 0;
    if (std::ifstream{folder + (is_v2 ? "/memory.max" : "/memory.limit_in_bytes")} >> bytes) return bytes;
    return std::nullopt;
  });
}

std::optional<std::size_t> cgroup_processor_limit(const std::string& root) {
  return tightest_limit(root, "cpu", [](const std::string& folder, bool is_v2) -> Limit {
    std::int64_t quota = 0;  // with no limit, "max" or -1
    std::int64_t period = 0;
    if (is_v2) {
      std::ifstream{folder + "/cpu.max"} >> quota >> period;
    } else {
      std::ifstream{folder + "/cpu.cfs_quota_us"} >> quota;
      std::ifstream{folder + "/cpu.cfs_period_us"} >> period;
    }
    if (quota <= 0 || period <= 0) return std::nullopt;
    return (quota + period - 1) / period;
  });
}

}  // namespace insula::vm
