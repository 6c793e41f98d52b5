// The graph as text:
//
//   b1(v4: int):                       a block and its phis
//     v5: int = length v0
//     g6: guard below v4, v5 range_check [v0, v4]      the trap, and the frame state
//     v7: int = load_element int v0, v4 @g6            the anchor
//     jump b1(v8)
#pragma once

#include <string>

#include "jit/opt/ir/graph.h"
#include "support/function_ref.h"

namespace insula::vm::opt {

// Of the nodes that are not constants, and of blocks.
struct Names {
  FunctionRef<std::string(const Node&)> node;
  FunctionRef<std::string(const Block&)> block;
};

std::string to_text(const Graph& graph, const Names& names);
// With names made of numbers, and with the blocks' frequencies.
std::string to_text(const Graph& graph);
std::string to_text(const Node& node);

}  // namespace insula::vm::opt
