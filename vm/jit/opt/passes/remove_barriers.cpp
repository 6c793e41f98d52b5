// Removes the card mark from a store of null, and from a store into an instance that was made since the last call or
// loop header. Removes the snapshot barrier from a store into an object that was made since the last safepoint. Runs
// last: nothing may move afterwards.
// Invariant: an instance from the thread's buffer is young until a collection. The only ones in between are in slow
// paths, and each of those dirties the cards of the live instances that have lost a barrier. A marking begins at a
// safepoint, and cares only for what objects held then.
#include "jit/opt/passes/passes.h"

namespace insula::vm::opt {
namespace {

// What is known to be new at some point.
struct NewObjects {
  std::vector<const Node*> since_call;
  const Node* since_safepoint = nullptr;  // one at most, as an allocation is a safepoint

  void keep_common(const NewObjects& other) {
    std::erase_if(since_call, [&](const Node* object) { return std::ranges::count(other.since_call, object) == 0; });
    if (since_safepoint != other.since_safepoint) since_safepoint = nullptr;
  }

  void pass(const Node& node) {
    if (node.is(Op::call) || node.is(Op::call_runtime) || node.is(Op::new_multi_array)) since_call.clear();
    if (node.is(Op::new_instance)) since_call.push_back(&node);
    if (node.has(trait::slow_path) || node.is(Op::call)) since_safepoint = node.is_allocation() ? &node : nullptr;
  }
};

bool remove_barriers_of(Node& store, const NewObjects& known) {
  Node* object = store.input(0)->origin();
  store.is_initializing = object == known.since_safepoint;
  if (!store.inputs.back()->is_null()) {
    if (std::ranges::count(known.since_call, object) == 0) return store.is_initializing;
    object->is_taken_for_young = true;
  }
  store.needs_barrier = false;
  return true;
}

}  // namespace

Changed remove_barriers(Graph& graph) {
  bool changed = false;
  std::vector<NewObjects> at_exit(graph.blocks.size());
  for (const Block* block : graph.blocks) {
    NewObjects& known = at_exit[block->index];
    if (!block->predecessors.empty() && !block->is_loop_header()) {
      known = at_exit[block->predecessors.front()->index];
      for (const Block* predecessor : block->predecessors) known.keep_common(at_exit[predecessor->index]);
    }
    for (Node* node : block->nodes) {
      known.pass(*node);
      if (node->needs_barrier) changed |= remove_barriers_of(*node, known);
    }
  }
  return Changed{changed};
}

}  // namespace insula::vm::opt
