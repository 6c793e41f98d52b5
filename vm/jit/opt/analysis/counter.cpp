#include "jit/opt/analysis/counter.h"

namespace insula::vm::opt {
namespace {

// Zero unless every way round adds the same constant.
std::int32_t step_of(const Node& phi) {
  const Node* next = phi.input(1);
  if (!std::ranges::all_of(phi.inputs.subspan(1), [&](const Node* input) { return input == next; })) return 0;
  return static_cast<std::int32_t>(next->offset_from(phi).value_or(0));
}

// `test` is the node's for going on.
std::optional<Counter> tested_by(const Loop& loop, const Node& node, Test test) {
  if (loop.is_invariant(test.a)) test = test.mirrored();
  Node& phi = *test.a;
  if (!phi.is(Op::phi) || phi.block != loop.header || phi.type != Type::int_ || !loop.is_invariant(test.b))
    return std::nullopt;
  const std::int32_t step = step_of(phi);
  const Condition towards_limit = step > 0 ? test.condition : mirrored(test.condition);
  if (step == 0 || (towards_limit != Condition::lt && towards_limit != Condition::le)) return std::nullopt;
  return Counter{&phi, step, test.b, towards_limit == Condition::le, &node};
}

}  // namespace

std::optional<Counter> Counter::of(const Loop& loop) {
  const Block& header = *loop.header;
  if (const Node& last = header.last(); last.is(Op::branch)) {
    const bool stays_if_true = loop.contains(*header.successors[0]);
    if (stays_if_true != loop.contains(*header.successors[1])) {
      if (auto found = tested_by(loop, last, stays_if_true ? Test::of(last) : Test::of(last).negated())) return found;
    }
  }
  for (const Node* node : header.nodes) {
    if (!node->is(Op::guard) || node->trap != Trap::unreached) continue;
    if (auto found = tested_by(loop, *node, Test::of(*node))) return found;
  }
  return std::nullopt;
}

bool Counter::is_tested_before(const Node& node) const {
  const List<Node*>& header = test->block->nodes;
  return node.block != test->block || std::ranges::find(header, test) < std::ranges::find(header, &node);
}

}  // namespace insula::vm::opt
