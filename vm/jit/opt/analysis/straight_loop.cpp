#include "jit/opt/analysis/straight_loop.h"

namespace insula::vm::opt {
namespace {

bool counts_up(const Node& phi) { return phi.type == Type::int_ && phi.input(1)->offset_from(phi) == 1; }

}  // namespace

std::optional<StraightLoop> StraightLoop::recognize(const Graph& graph, const Loop& loop) {
  StraightLoop found{loop};
  if (loop.header->predecessors.size() != 2) return std::nullopt;
  if (!std::ranges::all_of(loop.header->phis, [&](Node* phi) { return found.take_phi(*phi); })) return std::nullopt;
  for (const Block* block : graph.blocks_of(loop)) {
    const auto ways_on = std::ranges::count_if(block->successors, [&](const Block* to) { return loop.contains(*to); });
    if (ways_on != 1 || !std::ranges::all_of(block->nodes, [&](Node* node) { return found.take_node(*node); }))
      return std::nullopt;
  }
  return found.poll == loop.header->nodes.front() ? std::optional{std::move(found)} : std::nullopt;
}

bool StraightLoop::is_rising(const Node* value) const {
  if (is_invariant(value)) return false;
  if (value->is(Op::phi)) return value->block == loop->header && counts_up(*value);
  if (value->is(Op::add) && is_invariant(value->input(0))) return is_rising(value->input(1));
  return (value->is(Op::add) || value->is(Op::sub)) && is_invariant(value->input(1)) && is_rising(value->input(0));
}

bool StraightLoop::take_phi(Node& phi) {
  if (counts_up(phi)) return true;
  const Node& next = *phi.input(1);
  const bool is_associative =
      !is_floating_point(phi.type) && (next.is(Op::add) || (next.op >= Op::and_ && next.op <= Op::xor_));
  if (reduction != nullptr || !is_associative || std::ranges::count(next.inputs, &phi) != 1) return false;
  reduction = &phi;
  term = next.input(next.input(0) == &phi ? 1 : 0);
  return true;
}

bool StraightLoop::take_node(Node& node) {
  switch (node.op) {
    case Op::poll:
      return std::exchange(poll, &node) == nullptr;
    case Op::guard:
      return take_condition(Test::of(node));
    case Op::branch:
      return take_condition(loop->contains(*node.block->successors[0]) ? Test::of(node) : Test::of(node).negated());
    case Op::jump:
      return true;
    default:
      body.push_back(&node);
      return node.is(Op::store_element) || !(node.has_effect() || node.has(trait::slow_path));
  }
}

bool StraightLoop::take_condition(Test test) {
  if (is_invariant(test.a)) test = test.mirrored();
  conditions.push_back(test);
  const bool is_bound =
      test.condition != Condition::eq && test.condition != Condition::above && test.condition != Condition::above_eq;
  return is_bound && is_rising(test.a) && is_invariant(test.b);
}

}  // namespace insula::vm::opt
