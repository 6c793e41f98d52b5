// Removes the phis whose inputs are all one value, or the phi itself.
// Keeps: what the inputs' refinements agree on, as a refinement pinned where the phi was.
#include "jit/opt/passes/passes.h"

namespace insula::vm::opt {
namespace {

// Through refinements too, whose own inputs may have been replaced.
Node* resolved_origin(Node* node) {
  for (node = resolved(node); node->is(Op::refine);) node = resolved(node->input(0));
  return node;
}

Node* sole_input(const Node& phi) {
  Node* sole = nullptr;
  for (Node* input : phi.inputs) {
    Node* origin = resolved_origin(input);
    if (origin == &phi || origin == sole) continue;
    if (sole != nullptr) return nullptr;
    sole = origin;
  }
  return sole;
}

Node* with_facts_of(Graph& graph, const Node& phi, Node* value) {
  if (phi.type != Type::ref || value->has(trait::floating)) return value;
  if (phi.block->is_loop_header()) return resolved(phi.input(0));
  if (value->facts.implies(phi.facts)) return value;
  Node& refined = graph.node(Op::refine, Type::ref, {value});
  refined.facts = phi.facts.both(value->facts);
  refined.anchor = graph.pin();
  refined.block = phi.block;
  phi.block->nodes.insert(phi.block->nodes.begin(), &refined);
  return &refined;
}

}  // namespace

Changed remove_redundant_phis(Graph& graph) {
  bool changed = false;
  for (bool again = true; std::exchange(again, false);) {
    for (const Block* block : graph.blocks) {
      for (Node* phi : block->phis) {
        Node* value = phi->replacement == nullptr ? sole_input(*phi) : nullptr;
        if (value == nullptr) continue;
        phi->replacement = with_facts_of(graph, *phi, value);
        changed = again = true;
      }
    }
  }
  if (changed) graph.apply_replacements();
  return Changed{changed};
}

}  // namespace insula::vm::opt
