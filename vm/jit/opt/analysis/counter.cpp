#include "jit/opt/analysis/counter.h"

namespace insula::vm::opt {
namespace {

// Zero unless every way round adds the same constant.
std::int32_t step_of(const Node& phi) {
  const Node& next = *phi.input(1);
  const auto is_next = [&](const Node* input) { return input == &next; };
  const bool is_step = next.is(Op::add) && next.input(0) == &phi && next.input(1)->is_constant() &&
                       std::ranges::all_of(phi.inputs.subspan(1), is_next);
  return is_step ? static_cast<std::int32_t>(next.input(1)->immediate) : 0;
}

// `test` is the one for going on to `body`.
std::optional<Counter> tested_by(const Loop& loop, Test test, const Block& body) {
  if (loop.is_invariant(test.a)) test = test.mirrored();
  Node& phi = *test.a;
  if (!phi.is(Op::phi) || phi.block != loop.header || phi.type != Type::int_ || !loop.is_invariant(test.b))
    return std::nullopt;
  const std::int32_t step = step_of(phi);
  const Condition towards_limit = step > 0 ? test.condition : mirrored(test.condition);
  if (step == 0 || (towards_limit != Condition::lt && towards_limit != Condition::le)) return std::nullopt;
  return Counter{&phi, step, test.b, towards_limit == Condition::le, &body};
}

}  // namespace

std::optional<Counter> Counter::of(const Loop& loop) {
  const Block& header = *loop.header;
  if (!header.last().is(Op::branch)) return std::nullopt;
  const Block& if_true = *header.successors[0];
  const Block& if_false = *header.successors[1];
  if (loop.contains(if_true) == loop.contains(if_false)) return std::nullopt;
  const Test test = Test::of(header.last());
  return loop.contains(if_true) ? tested_by(loop, test, if_true) : tested_by(loop, test.negated(), if_false);
}

}  // namespace insula::vm::opt
