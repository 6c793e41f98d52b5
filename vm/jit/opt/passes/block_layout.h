#pragma once

#include "jit/opt/ir/graph.h"

namespace insula::vm::opt {

// The order of the code: the likely blocks as the graph has them, and then the unlikely ones. A loop's header may stand
// at its end.
std::vector<const Block*> lay_out_blocks(const Graph& graph);

}  // namespace insula::vm::opt
