#include "jit/opt/analysis/simplifier.h"

namespace insula::vm::opt {
namespace {

std::size_t hash_of(const Node& node) {
  std::uint64_t hash = static_cast<std::uint64_t>(node.op) + (static_cast<std::uint64_t>(node.immediate) << 8);
  for (Node* input : node.inputs) hash = (hash + input->origin()->id) * 0x9e37'79b9'7f4a'7c15;
  return hash ^ hash >> 32;
}

bool compute_the_same(const Node& a, const Node& b) {
  return a.op == b.op && a.type == b.type && a.condition == b.condition && a.kind == b.kind &&
         a.immediate == b.immediate && std::ranges::equal(a.inputs, b.inputs, {}, &Node::origin, &Node::origin);
}

void set_test(Node& node, const Test& test) {
  node.condition = test.condition;
  node.inputs[0] = test.a;
  node.inputs[1] = test.b;
}

}  // namespace

Node* Simplifier::binary(Op op, Node* a, std::int64_t b) {
  const bool is_shift = op >= Op::shl && op <= Op::rotl;
  return binary(op, a, graph_.constant(is_shift ? Type::int_ : a->type, b));
}

Node* Simplifier::select(const Test& test, Node* if_true, Node* if_false) {
  return add(graph_.node(Op::select, if_true->type, test, {if_true, if_false}));
}

Node* Simplifier::add(Node& node) {
  if (node.has(trait::tests)) set_test(node, simplified(Test::of(node)));
  if (node.is(Op::guard)) return add_guard(node);
  if (node.has(trait::pure)) {
    if (Node* folded = fold(node)) return folded;
    if (!node.is(Op::refine)) {
      if (Node* equal = find_equal(node)) return equal;
      remember(node);
    }
  }
  infer_facts(node);
  block->append(node);
  return &node;
}

Node* Simplifier::add_guard(Node& guard) {
  const Test test = Test::of(guard);
  if (Conditions::decide(test) == true) return graph_.int_constant(1);
  if (conditions.proves(*block, test)) {
    Node* earlier = conditions.guard_for(*block, test);
    return earlier != nullptr ? earlier : graph_.pin();
  }
  block->append(guard);
  conditions.assume(*block, test, &guard);
  return &guard;
}

Test Simplifier::simplified(Test test) {
  if (test.a->has(trait::floating) && !test.b->has(trait::floating)) test = test.mirrored();
  if (!test.b->is_constant() || test.b->type != Type::int_) return test;
  const Node& value = *test.a;
  const auto holds_for = [&](std::int64_t constant) {
    return (relation_between(constant, test.b->immediate) & relations_of(test.condition)) != 0;
  };
  if (value.is(Op::compare) && test.b->immediate == 0 && test.condition < Condition::below) {
    Condition condition = test.condition;
    if (is_floating_point(value.input(0)->type) && holds_for(value.immediate)) condition = toggle_unordered(condition);
    return simplified({condition, value.input(0), value.input(1)});
  }
  if (value.is(Op::select) && value.input(2)->is_constant() && value.input(3)->is_constant()) {
    const bool if_true = holds_for(value.input(2)->immediate);
    if (if_true != holds_for(value.input(3)->immediate)) return if_true ? Test::of(value) : Test::of(value).negated();
  }
  return test;
}

Node* Simplifier::find_equal(Node& node) const {
  const std::size_t mask = table_.size() - 1;
  for (std::size_t at = hash_of(node) & mask; table_[at] != nullptr; at = (at + 1) & mask) {
    if (compute_the_same(*table_[at], node) && table_[at]->block->dominates(*block)) return table_[at];
  }
  return nullptr;
}

void Simplifier::remember(Node& node) {
  if (2 * ++table_size_ > table_.size()) {
    const std::vector<Node*> old = std::exchange(table_, std::vector<Node*>(4 * table_.size()));
    table_size_ = 1;
    for (Node* entry : old) {
      if (entry != nullptr) remember(*entry);
    }
  }
  const std::size_t mask = table_.size() - 1;
  std::size_t at = hash_of(node) & mask;
  while (table_[at] != nullptr) at = (at + 1) & mask;
  table_[at] = &node;
}

}  // namespace insula::vm::opt
