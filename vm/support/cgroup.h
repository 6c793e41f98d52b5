#pragma once

#include <cstddef>
#include <optional>

namespace insula::vm {

// The tightest memory limit on the process's control group and those above it, in cgroup v1 or v2.
std::optional<std::size_t> cgroup_memory_limit();

}  // namespace insula::vm
