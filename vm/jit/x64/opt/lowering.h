#pragma once

#include "jit/opt/ir/graph.h"

namespace insula::vm::opt {

// Makes each node stand for the instructions that the emitter has for it. Refinements and anchors go, loads and masks
// are fused into the instructions that can take them as operands, and a constant gets a copy where it needs a register.
// No pass may run afterwards.
void lower(Graph& graph);

// Whether the emitter takes that input from a register only; as an immediate, if it is a constant.
bool needs_register(const Node& node, std::size_t input);

inline bool fits_in_32_bits(std::int64_t value) { return value == static_cast<std::int32_t>(value); }
inline bool is_zero_test(const Node& node) {
  return node.has(trait::tests) && node.condition <= Condition::ne && node.input(1)->is_constant(0);
}

}  // namespace insula::vm::opt
