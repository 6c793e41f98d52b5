#include "jit/opt/analysis/conditions.h"

namespace insula::vm::opt {
namespace {

constexpr Relations unequal = relation::any & ~relation::equal;

Relations relations_between(Range a, Range b) {
  Relations possible = 0;
  if (a.low < b.high) possible |= relation::less;
  if (a.high > b.low) possible |= relation::greater;
  if (a.low <= b.high && b.low <= a.high) possible |= relation::equal;
  if (a.low >= 0 || b.high < 0) possible &= ~relation::less_above;
  if (a.high < 0 || b.low >= 0) possible &= ~relation::greater_below;
  return possible;
}

Relations relations_by_facts(Node* a, Node* b) {
  if (a->origin() == b->origin()) return relation::equal;
  if (a->is_constant() && b->is_constant()) return relation_between(a->immediate, b->immediate);
  if (a->type == Type::ref) {
    const bool one_is_an_object = a->facts.is_non_null || b->facts.is_non_null;
    return one_is_an_object && are_distinct(a, b) ? unequal : relation::any;
  }
  if (a->facts.excludes(b->facts)) return unequal;  // two class ids
  return a->type == Type::int_ ? relations_between(a->facts.range, b->facts.range) : relation::any;
}

std::optional<bool> verdict(Relations possible, Condition condition) {
  if ((possible & ~relations_of(condition)) == 0) return true;
  if ((possible & relations_of(condition)) == 0) return false;
  return std::nullopt;
}

// Narrows `range` to the values that stand in one of `relations` to a value in `other`.
Range narrowed(Range range, Relations relations, Range other) {
  const int strict = (relations & relation::equal) == 0 ? 1 : 0;
  std::int64_t low = range.low;
  std::int64_t high = range.high;
  if ((relations & relation::above) == 0 && other.low >= 0) {
    low = std::max<std::int64_t>(low, 0);
    relations &= ~relation::greater;
  }
  if ((relations & relation::greater) == 0) high = std::min(high, std::int64_t{other.high} - strict);
  if ((relations & relation::less) == 0) low = std::max(low, std::int64_t{other.low} + strict);
  if (strict != 0 && other.low == other.high) {
    if (low == other.low) ++low;
    if (high == other.low) --high;
  }
  return low <= high ? Range::between(low, high) : range;  // the block cannot be reached otherwise
}

}  // namespace

bool are_distinct(Node* a, Node* b) {
  if (a->facts.excludes(b->facts)) return true;
  a = a->origin();
  b = b->origin();
  if (a == b) return false;
  if (a->is_null() || b->is_null() || (a->is(Op::object) && b->is(Op::object))) return true;
  if (!a->is_allocation()) std::swap(a, b);
  return a->is_allocation() && (b->is_allocation() || b->is(Op::object) || b->is(Op::parameter));
}

void Conditions::assume(const Block& block, const Test& test, Node* guard) {
  if (is_floating_point(test.a->type)) return;
  for (const Test& side : {test, test.mirrored()}) {
    if (side.a->has(trait::floating)) continue;
    const Settled*& newest = settled_[side.a->origin()];
    newest = &graph_.make<Settled>(relations_of(side.condition), side.b->origin(), &block, guard, newest);
  }
}

void Conditions::assume_on_entry(const Block& block) {
  if (block.predecessors.size() != 1) return;
  const Block& from = *block.predecessors.front();
  if (!from.last().is(Op::branch)) return;
  const Test test = Test::of(from.last());
  assume(block, from.successors.front() == &block ? test : test.negated());
}

std::optional<bool> Conditions::decide(const Test& test) {
  if (is_floating_point(test.a->type)) return std::nullopt;
  return verdict(relations_by_facts(test.a, test.b), test.condition);
}

std::optional<bool> Conditions::decide(const Block& block, const Test& test) const {
  if (is_floating_point(test.a->type)) return std::nullopt;
  if (test.a->has(trait::floating) && !test.b->has(trait::floating)) return decide(block, test.mirrored());
  Relations possible = relations_by_facts(test.a, test.b);
  const Node* b = test.b->origin();
  for_each(block, test.a, [&](Relations relations, Node* other) {
    if (other == b) {
      possible &= relations;
    } else if (relations == relation::equal && other->has(trait::floating)) {
      possible &= relations_by_facts(other, test.b);
    }
  });
  if (test.a->type == Type::int_) possible &= relations_between(range(block, test.a), range(block, test.b));
  return verdict(possible, test.condition);
}

Node* Conditions::guard_for(const Block& block, const Test& test) const {
  if (test.a->has(trait::floating) && !test.b->has(trait::floating)) return guard_for(block, test.mirrored());
  Node* guard = nullptr;
  for_each_settled(block, test.a, [&](const Settled& known) {
    if (known.other == test.b->origin() && verdict(known.relations, test.condition) == true) guard = known.guard;
  });
  return guard;
}

Range Conditions::range(const Block& block, Node* value) const {
  Range result = value->facts.range;
  if (value->is(Op::add) && value->input(1)->is_constant() && !value->input(0)->is(Op::add)) {
    const Range base = range(block, value->input(0));
    const std::int64_t step = value->input(1)->immediate;
    result = result.intersection(Range::between(base.low + step, base.high + step));
  }
  for_each(block, value,
           [&](Relations relations, Node* other) { result = narrowed(result, relations, other->facts.range); });
  return result;
}

}  // namespace insula::vm::opt
