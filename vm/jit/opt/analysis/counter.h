#pragma once

#include <optional>

#include "jit/opt/ir/graph.h"

namespace insula::vm::opt {

// An int phi that a loop moves by the same step in every round, and compares with an invariant to see whether it goes
// on. Nothing here says that it does not wrap around.
struct Counter {
  // The one that the loop's header tests.
  static std::optional<Counter> of(const Loop& loop);

  Node* start() const { return phi->input(0); }
  bool rises() const { return step > 0; }
  // Whether a node of the loop runs only while the counter is within the limit.
  bool is_tested_before(const Node& node) const;

  Node* phi;
  std::int32_t step;
  Node* limit;
  bool reaches_limit;  // the loop still goes on when they are equal
  const Node* test;    // in the header: a branch, or a guard if the loop has never ended there
};

}  // namespace insula::vm::opt
