// Removes the card mark from a store of null, and from a store into an instance that was made since the last call or
// loop header. Runs last: nothing may move afterwards.
// Invariant: an instance from the thread's buffer is young until a collection. The only ones in between are in slow
// paths, and each of those dirties the cards of the live instances that have lost a barrier.
#include "jit/opt/passes/passes.h"

namespace insula::vm::opt {

Changed remove_barriers(Graph& graph) {
  bool changed = false;
  std::vector<std::vector<const Node*>> young_at_exit(graph.blocks.size());
  for (const Block* block : graph.blocks) {
    std::vector<const Node*>& young = young_at_exit[block->index];
    if (!block->predecessors.empty()) young = young_at_exit[block->predecessors.front()->index];
    for (const Block* predecessor : block->predecessors) {
      const std::vector<const Node*>& there = young_at_exit[predecessor->index];
      std::erase_if(
          young, [&](const Node* object) { return block->is_loop_header() || std::ranges::count(there, object) == 0; });
    }
    for (Node* node : block->nodes) {
      if (node->is(Op::call) || node->is(Op::call_runtime) || node->is(Op::new_multi_array)) young.clear();
      if (node->is(Op::new_instance)) young.push_back(node);
      if (!node->needs_barrier) continue;
      Node* object = node->input(0)->origin();
      if (!node->inputs.back()->is_null()) {
        if (std::ranges::count(young, object) == 0) continue;
        object->is_taken_for_young = true;
      }
      node->needs_barrier = false;
      changed = true;
    }
  }
  return Changed{changed};
}

}  // namespace insula::vm::opt
