// Folds constants, numbers values, and removes the guards and branches that dominating ones or the operands' facts
// decide. That covers null checks and type checks.
// Keeps: the order of effects, and so which bytecode throws first.
// Invariant: removing an edge only adds dominance, so the old dominators stay true while the pass runs.
#include "jit/opt/analysis/simplifier.h"
#include "jit/opt/passes/passes.h"

namespace insula::vm::opt {
namespace {

class Simplification {
 public:
  explicit Simplification(Graph& graph) : graph_(graph), simplifier_(graph) {}

  Changed run() {
    for (Block* block : graph_.blocks) {
      if (block->index == 0 || is_entered(*block)) {
        visit(*block);
      } else {
        while (!block->successors.empty()) remove_edge(*block, block->successors.size() - 1);
      }
    }
    if (removed_edges_) graph_.order_blocks();
    if (changed_) graph_.apply_replacements();
    return Changed{changed_};
  }

 private:
  static bool is_entered(const Block& block) {
    return !block.predecessors.empty() && block.predecessors.front()->index < block.index;
  }

  void visit(Block& block) {
    simplifier_.block = &block;
    simplifier_.conditions.assume_on_entry(block);
    for (Node* phi : block.phis) {
      for (Node*& input : phi->inputs) input = resolved(input);
      phi->facts = phi->facts.both(merged_facts(phi->inputs));
    }
    old_nodes_.assign(block.nodes.begin(), block.nodes.end());
    block.nodes.clear();
    for (Node* node : old_nodes_) {
      Graph::resolve_operands(*node);
      if (Node* value = simplifier_.add(*node); value != node) {
        node->replacement = value;
        changed_ = true;
      }
    }
    if (const auto taken = known_successor(block)) keep_only(block, *taken);
  }

  std::optional<std::size_t> known_successor(const Block& block) const {
    const Node& last = block.last();
    if (last.is(Op::table_switch) && last.input(0)->is_constant()) {
      const auto index = static_cast<std::size_t>(last.input(0)->immediate);
      if (index < last.table->size()) return (*last.table)[index];
    }
    if (!last.is(Op::branch)) return std::nullopt;
    const auto holds = simplifier_.conditions.decide(block, Test::of(last));
    return holds ? std::optional<std::size_t>{*holds ? 0 : 1} : std::nullopt;
  }

  void keep_only(Block& block, std::size_t taken) {
    for (std::size_t i = block.successors.size(); i-- > 0;) {
      if (i != taken) remove_edge(block, i);
    }
    block.successors.front()->frequency = block.frequency;
    block.nodes.pop_back();
    block.append(graph_.node(Op::jump, Type::none));
  }

  void remove_edge(Block& block, std::size_t index) {
    block.successors[index]->remove_predecessor(block);
    block.successors.erase(block.successors.begin() + index);
    changed_ = removed_edges_ = true;
  }

  Graph& graph_;
  Simplifier simplifier_;
  std::vector<Node*> old_nodes_;
  bool changed_ = false;
  bool removed_edges_ = false;
};

}  // namespace

Changed simplify(Graph& graph) { return Simplification{graph}.run(); }

}  // namespace insula::vm::opt
