// Removes the nodes that no effect depends on, cycles of phis and unused allocations included.
// Keeps: whatever the frame state of a remaining node names.
#include "jit/opt/passes/passes.h"

namespace insula::vm::opt {

Changed remove_dead_nodes(Graph& graph) {
  std::vector<bool> is_live(graph.node_count());
  std::vector<const Node*> pending;
  const auto mark = [&](const Node* node) {
    if (is_live[node->id]) return;
    is_live[node->id] = true;
    pending.push_back(node);
  };
  graph.for_each_node([&](const Node& node) {
    if (node.has_effect()) mark(&node);
  });
  while (!pending.empty()) {
    const Node& node = *pending.back();
    pending.pop_back();
    for (const Node* input : node.inputs) mark(input);
    if (node.state != nullptr) node.state->for_each_value(mark);
  }

  std::size_t removed = 0;
  const auto is_dead = [&](const Node* node) { return !is_live[node->id]; };
  for (Block* block : graph.blocks)
    removed += std::erase_if(block->phis, is_dead) + std::erase_if(block->nodes, is_dead);
  return Changed{removed != 0};
}

}  // namespace insula::vm::opt
