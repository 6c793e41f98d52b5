// Replaces a load by the value that the place is known to hold, with a phi where paths disagree.
// Keeps: every store and its order.
// Invariant: a call, a lock or a volatile load may show other threads' writes, so only final fields outlast one.
#include "jit/opt/analysis/known_memory.h"
#include "jit/opt/passes/passes.h"

namespace insula::vm::opt {
namespace {

KnownMemory memory_on_entry(Graph& graph, Block& block, const std::vector<KnownMemory>& at_exit) {
  if (block.predecessors.empty()) return {};
  if (block.predecessors.size() == 1 || block.is_loop_header()) {
    KnownMemory memory = at_exit[block.predecessors.front()->index];
    if (block.is_loop_header()) memory.forget(MemoryEffects{graph, *block.loop});
    return memory;
  }
  std::vector<const KnownMemory*> paths;
  paths.reserve(block.predecessors.size());
  for (const Block* predecessor : block.predecessors) paths.push_back(&at_exit[predecessor->index]);
  return KnownMemory::meet(graph, paths, [&](std::span<Node* const> values) {
    Node& phi = graph.add_phi(block, values.front()->type, values);
    phi.facts = merged_facts(values);
    return &phi;
  });
}

}  // namespace

Changed eliminate_loads(Graph& graph) {
  bool changed = false;
  std::vector<KnownMemory> at_exit;
  at_exit.reserve(graph.blocks.size());
  for (Block* block : graph.blocks) {
    KnownMemory& memory = at_exit.emplace_back(memory_on_entry(graph, *block, at_exit));
    for (Node* node : block->nodes) {
      Graph::resolve_operands(*node);
      if (node->is(Op::load_field) || node->is(Op::load_element)) node->replacement = memory.find(graph, *node);
      if (node->replacement != nullptr) {
        changed = true;
      } else {
        memory.update(*node);
      }
    }
  }
  if (changed) graph.apply_replacements();
  remove_dead_nodes(graph);  // most of the new phis
  return Changed{changed};
}

}  // namespace insula::vm::opt
