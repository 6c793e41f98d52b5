// The tightest limits on the process's control group and those above it, in cgroup v1 or v2. The system's files are
// looked for under `root`.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace insula::vm {

std::optional<std::size_t> cgroup_memory_limit(const std::string& root = "");

// The CPU quota in processors, rounded up.
std::optional<std::size_t> cgroup_processor_limit(const std::string& root = "");

}  // namespace insula::vm
