#include "support/cgroup.h"

#include <algorithm>
#include <fstream>
#include <string>

namespace insula::vm {

std::optional<std::size_t> cgroup_memory_limit() {
  std::optional<std::size_t> tightest;
  std::ifstream memberships{"/proc/self/cgroup"};
  for (std::string line; std::getline(memberships, line);) {
    const bool is_v2 = line.starts_with("0::");
    if (!is_v2 && line.find(":memory:") == std::string::npos) continue;
    // In a container the group is often mounted as the root, whatever its path says; walking up finds that too.
    for (std::string group = line.substr(std::min(line.find('/'), line.size()));; group.resize(group.rfind('/'))) {
      std::ifstream file{is_v2 ? "/sys/fs/cgroup" + group + "/memory.max"
                               : "/sys/fs/cgroup/memory" + group + "/memory.limit_in_bytes"};
      if (std::size_t limit = 0; file >> limit) tightest = std::min(limit, tightest.value_or(limit));
      if (group.empty()) break;
    }
  }
  return tightest;
}

}  // namespace insula::vm
