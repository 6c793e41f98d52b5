// What the optimizer needs from the back end for the processor that it runs on.
#pragma once

#include "jit/compilation.h"
#include "jit/opt/ir/graph.h"
#include "jit/stubs.h"

namespace insula::vm::opt {

struct CpuFeatures {
  bool has_bit_counts;
  bool has_rounding;
  bool has_flexible_shifts;
  bool has_vectors;
};

const CpuFeatures& cpu_features();

// Whether a kernel may do this arithmetic in lanes of that kind.
bool has_lanewise(Op op, Kind kind);

enum class Entry : bool { call, loop };

// Fills in the code and its safepoints; `compilation` already has the graph's objects. The graph is of no more use
// afterwards. A listing, if one is wanted, shows each node with its registers and its bytes.
void generate_code(Graph& graph, Entry entry, const jit::Stubs& stubs, jit::Compilation& compilation,
                   std::string* listing);

}  // namespace insula::vm::opt
