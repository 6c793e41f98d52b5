#pragma once

#include <optional>

#include "jit/opt/ir/graph.h"

namespace insula::vm::opt {

// The tests that guards and branches have settled. One counts in the blocks that its own block dominates, so they are
// to be added in the order in which they run.
class Conditions {
 public:
  explicit Conditions(Graph& graph) : graph_(graph), settled_(graph) {}

  void assume(const Block& block, const Test& test, Node* guard = nullptr);
  // What the branch that leads to `block`, if there is one, says there.
  void assume_on_entry(const Block& block);

  // By the operands' facts alone.
  static std::optional<bool> decide(const Test& test);
  std::optional<bool> decide(const Block& block, const Test& test) const;
  bool proves(const Block& block, const Test& test) const { return decide(block, test) == true; }
  // One that makes the test hold all by itself.
  Node* guard_for(const Block& block, const Test& test) const;

  Range range(const Block& block, Node* value) const;

  // Calls visit(relations, other) for what is known of `value` against others.
  template <class Visit>
  void for_each(const Block& block, Node* value, Visit visit) const {
    for_each_settled(block, value, [&](const Settled& known) { visit(known.relations, known.other); });
  }

 private:
  struct Settled {
    Relations relations;
    Node* other;
    const Block* block;
    Node* guard;
    const Settled* older;
  };

  // Keeps a value that a large method tests again and again from making the search quadratic.
  static constexpr int search_limit = 48;

  template <class Visit>
  void for_each_settled(const Block& block, Node* value, Visit visit) const {
    const Settled* known = settled_.get(value->origin());
    for (int i = 0; known != nullptr && i < search_limit; ++i, known = known->older) {
      if (known->block->dominates(block)) visit(*known);
    }
  }

  Graph& graph_;
  NodeMap<const Settled*> settled_;
};

// Whether two references cannot be the same object.
bool are_distinct(Node* a, Node* b);

}  // namespace insula::vm::opt
