#pragma once

#include <optional>
#include <string>

#include "jit/opt/ir/graph.h"

namespace insula::vm::opt {

// The first broken invariant of a graph whose blocks are in order.
std::optional<std::string> find_fault(const Graph& graph);

}  // namespace insula::vm::opt
