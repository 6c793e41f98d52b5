#pragma once

#include "jit/opt/analysis/conditions.h"

namespace insula::vm::opt {

// Appends nodes to a block, unless it can fold them or has an equal one that dominates it. The builder sends every
// node through it, and so does the simplification pass. Blocks are to be filled dominators first.
class Simplifier {
 public:
  explicit Simplifier(Graph& graph) : conditions(graph), graph_(graph), table_(256) {}

  Conditions conditions;
  Block* block = nullptr;

  // The node that has `node`'s value. For a guard, what is to anchor the nodes that rely on it: see as_anchor.
  Node* add(Node& node);
  Node* add(Op op, Type type, std::initializer_list<Node*> inputs) { return add(graph_.node(op, type, inputs)); }
  // Of the type of `a`.
  Node* binary(Op op, Node* a, Node* b) { return add(op, a->type, {a, b}); }
  Node* binary(Op op, Node* a, std::int64_t b);
  Node* select(const Test& test, Node* if_true, Node* if_false);

  // Looks through three-way comparisons and booleans, and puts a constant second.
  Test simplified(Test test);

 private:
  // These give null if they find nothing better, and may rewrite the node in place.
  Node* fold(Node& node);
  Node* fold_constants(const Node& node);
  Node* fold_integer(Node& node);
  Node* fold_with_constant(Node& node, Node* a, std::int64_t b);
  Node* fold_conversion(const Node& node);
  Node* fold_type_query(const Node& node);
  Node* quotient(Node* dividend, std::int64_t divisor);

  Node* add_guard(Node& guard);
  Node* find_equal(Node& node) const;
  void remember(Node& node);

  Graph& graph_;
  std::vector<Node*> table_;  // of pure nodes, by open addressing
  std::size_t table_size_ = 0;
};

// Adds what the node's operation and inputs say of its value.
void infer_facts(Node& node);

}  // namespace insula::vm::opt
