#pragma once

#include <optional>

#include "jit/opt/ir/graph.h"

namespace insula::vm::opt {

// A loop with one way round, whose only effects are stores into arrays, and which goes on for as long as counters stay
// within fixed bounds. So the rounds that it is sure to complete can be counted before it starts.
class StraightLoop {
 public:
  static std::optional<StraightLoop> recognize(const Graph& graph, const Loop& loop);

  bool is_invariant(const Node* value) const { return loop->is_invariant(value); }
  // An int that is one more in each round: a counter, give or take invariants.
  bool is_rising(const Node* value) const;

  const Loop* loop;
  Node* poll = nullptr;
  std::vector<Node*> body;
  std::vector<Test> conditions;  // for going on; each has a rising value, and then an invariant one
  // The one phi that may be no counter. Each round combines it with a term, in a way that no order matters to.
  Node* reduction = nullptr;
  Node* term = nullptr;

 private:
  explicit StraightLoop(const Loop& loop) : loop(&loop) {}

  bool take_phi(Node& phi);
  bool take_node(Node& node);
  bool take_condition(Test test);
};

}  // namespace insula::vm::opt
