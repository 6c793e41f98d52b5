// Moves what does not change in a loop, and runs in most of its rounds, to before it.
// A guard that moves is a guess, since the loop might have ended before reaching it. It takes the state of the loop's
// header, so the interpreter runs the loop from its start and throws what is due, when it is due. The builder withholds
// that state once the guess has failed.
// Keeps: the CFG. Invariant: a node never passes its anchor.
#include "jit/opt/analysis/known_memory.h"
#include "jit/opt/passes/passes.h"

namespace insula::vm::opt {
namespace {

// Of the header's frequency. Below it, a value costs more by taking a register than it saves.
constexpr float min_hoisted_share = 0.3F;

class Hoisting {
 public:
  Hoisting(Graph& graph, const Loop& loop) : graph_(graph), loop_(loop), effects_(graph, loop) {}

  bool run() {
    std::size_t moved = 0;
    for (Block* block : graph_.blocks_of(loop_)) {
      if (block->frequency < min_hoisted_share * loop_.header->frequency) continue;
      const bool may_guess = entry_state() != nullptr && loop_.runs_every_round(*block);
      moved += std::erase_if(block->nodes, [&](Node* node) { return try_hoist(*node, may_guess); });
    }
    return moved != 0;
  }

 private:
  FrameState* entry_state() const { return loop_.preheader().last().state; }

  bool is_outside(const Node* node) const { return !node->is(Op::pin) && loop_.is_invariant(node); }

  // Such a load has lost its range check to the tests before it, and is safe wherever it gets a new one.
  static bool is_pinned_for_bounds(const Node& node) {
    if (!node.is(Op::load_element) || node.anchor == nullptr || !node.anchor->is(Op::pin)) return false;
    const Facts& array = node.input(0)->facts;
    return array.is_non_null && array.klass != nullptr && array.klass->is_array() &&
           access_kind(array.klass->component->kind) == node.kind;
  }

  bool may_move(const Node& node, bool may_guess) const {
    if (node.anchor != nullptr && !is_outside(node.anchor) && !(may_guess && is_pinned_for_bounds(node))) return false;
    if (!std::ranges::all_of(node.inputs, [&](const Node* input) { return is_outside(input); })) return false;
    if (node.is(Op::load_field) || node.is(Op::load_element)) return !node.is_volatile && !effects_.may_change(node);
    return node.is(Op::guard) ? may_guess : node.has(trait::pure);
  }

  bool try_hoist(Node& node, bool may_guess) {
    if (!may_move(node, may_guess)) return false;
    if (is_pinned_for_bounds(node)) {
      Node& length = graph_.node(Op::length, Type::int_, {node.input(0)});
      node.anchor = &graph_.node(Op::guard, Type::none, Test{Condition::below, node.input(1), &length});
      hoist(length);
      hoist(*node.anchor);
    }
    hoist(node);
    return true;
  }

  void hoist(Node& node) {
    if (node.is(Op::guard)) {
      node.state = entry_state();
      node.trap = Trap::loop_guess;
    }
    loop_.preheader().insert_before_last(node);
  }

  Graph& graph_;
  const Loop& loop_;
  const MemoryEffects effects_;
};

}  // namespace

Changed hoist_invariants(Graph& graph) {
  bool changed = false;
  for (const Loop* loop : graph.loops) changed |= Hoisting{graph, *loop}.run();
  return Changed{changed};
}

}  // namespace insula::vm::opt
