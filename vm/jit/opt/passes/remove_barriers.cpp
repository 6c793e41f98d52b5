// Removes the card mark from a store of null, and from a store into the newest instance if no safepoint has come since
// it was made. Runs last: nothing may move afterwards.
// Invariant: an instance from the thread's buffer is young, and the slow path of new_instance dirties its cards.
#include "jit/opt/passes/passes.h"

namespace insula::vm::opt {

Changed remove_barriers(Graph& graph) {
  bool changed = false;
  std::vector<const Node*> newest_at_exit(graph.blocks.size());
  for (const Block* block : graph.blocks) {
    const Node* newest = block->predecessors.empty() ? nullptr : newest_at_exit[block->predecessors.front()->index];
    for (const Block* predecessor : block->predecessors) {
      if (newest_at_exit[predecessor->index] != newest) newest = nullptr;
    }
    for (Node* node : block->nodes) {
      if (node->has(trait::slow_path) || node->is(Op::call)) newest = node->is(Op::new_instance) ? node : nullptr;
      if (node->needs_barrier && (node->inputs.back()->is_null() || node->input(0)->origin() == newest)) {
        node->needs_barrier = false;
        changed = true;
      }
    }
    newest_at_exit[block->index] = newest;
  }
  return Changed{changed};
}

}  // namespace insula::vm::opt
