// Each pass is the file of its name, which opens with its contract. All take a graph whose blocks are in order, and
// leave one.
#pragma once

#include "jit/opt/ir/graph.h"

namespace insula::vm::opt {

enum class Changed : bool { no, yes };

Changed simplify(Graph& graph);
Changed remove_redundant_phis(Graph& graph);
Changed remove_dead_nodes(Graph& graph);
Changed eliminate_loads(Graph& graph);
Changed replace_scalars(Graph& graph);
Changed hoist_invariants(Graph& graph);
Changed remove_range_checks(Graph& graph);
Changed hoist_bounds(Graph& graph);
Changed convert_to_selects(Graph& graph);
Changed vectorize_loops(Graph& graph);
Changed remove_barriers(Graph& graph);

}  // namespace insula::vm::opt
