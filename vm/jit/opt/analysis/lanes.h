#pragma once

#include "jit/opt/analysis/straight_loop.h"
#include "jit/opt/ir/kernel.h"

namespace insula::vm::opt {

// A straight loop's body as a kernel.
struct Lanes {
  const Kernel* kernel;
  std::vector<Node*> inputs;    // of its node: invariant or rising, but for the first, which is left for the count
  std::vector<Node*> accesses;  // the loads and stores that it does
};

// With the narrowest lanes that give the same results. Nothing if none do, or the processor lacks an operation.
std::optional<Lanes> lay_out_in_lanes(Graph& graph, const StraightLoop& loop);

}  // namespace insula::vm::opt
