// Replaces a branch that only chooses between values by selects, if it goes both ways often or the values are
// constants. A branch that goes nearly always one way stays: the processor predicts it and need not wait for the test.
// Keeps: every effect, as the two arms have none.
#include "jit/opt/passes/passes.h"

namespace insula::vm::opt {
namespace {

constexpr float min_unpredictable_share = 0.15F;
constexpr std::size_t max_selects = 2;

// A block that does at most one quick step of arithmetic and jumps on.
bool is_trivial_arm(const Block& arm) {
  if (arm.nodes.size() > 2 || !arm.last().is(Op::jump)) return false;
  const Node& first = *arm.nodes.front();
  const bool is_quick = first.is(Op::add) || first.is(Op::sub) || (first.op >= Op::neg && first.op <= Op::rotl);
  return arm.nodes.size() == 1 || (is_quick && !is_floating_point(first.type));
}

bool is_worth_converting(const Block& join) {
  if (join.predecessors.size() != 2 || join.is_loop_header() || join.phis.size() > max_selects) return false;
  const Block& fork = *join.dominator;
  if (!fork.last().is(Op::branch) || !std::ranges::is_permutation(fork.successors, join.predecessors) ||
      !std::ranges::all_of(fork.successors, [](const Block* arm) { return is_trivial_arm(*arm); })) {
    return false;
  }
  const float one = fork.successors[0]->frequency;
  const float other = fork.successors[1]->frequency;
  const bool is_unpredictable = std::min(one, other) >= min_unpredictable_share * (one + other);
  return std::ranges::all_of(join.phis, [&](const Node* phi) {
    const bool is_constant = phi->input(0)->is_constant() && phi->input(1)->is_constant();
    return !is_floating_point(phi->type) && (is_unpredictable || is_constant);
  });
}

void convert(Graph& graph, Block& join) {
  Block& fork = *join.dominator;
  const Test test = Test::of(fork.last());
  fork.nodes.pop_back();
  for (Block* arm : fork.successors) {
    if (arm->nodes.size() > 1) fork.append(*arm->nodes.front());
  }
  const std::size_t if_true = join.predecessor_index(*fork.successors.front());
  for (Node* phi : join.phis) {
    phi->replacement = &graph.node(Op::select, phi->type, test, {phi->input(if_true), phi->input(1 - if_true)});
    phi->replacement->facts = phi->facts;
    fork.append(*phi->replacement);
  }
  for (Block* arm : fork.successors) arm->successors.clear();
  join.phis.clear();
  join.predecessors.clear();
  fork.successors.clear();
  graph.add_jump(fork, join);
}

}  // namespace

Changed convert_to_selects(Graph& graph) {
  bool changed = false;
  for (Block* block : graph.blocks) {
    if (!is_worth_converting(*block)) continue;
    convert(graph, *block);
    changed = true;
  }
  if (changed) {
    graph.order_blocks();
    graph.apply_replacements();
  }
  return Changed{changed};
}

}  // namespace insula::vm::opt
