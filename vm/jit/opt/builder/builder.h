// What all the activations of one compilation share: the graph, and the path along which it is growing.
#pragma once

#include <memory>

#include "jit/opt/analysis/known_memory.h"
#include "jit/opt/analysis/simplifier.h"
#include "jit/opt/builder/environment.h"
#include "jit/opt/builder/method_flow.h"

namespace insula::vm::opt {

// One way through the method so far. Its block has no end yet.
struct Path {
  Block* block = nullptr;  // null if nothing gets here
  // The innermost activation's locals and operands, and what it has locked. None is a refinement: see Builder::refined.
  std::vector<Node*> slots;
  std::vector<Node*> locks;
  Reentries reentries;
  KnownMemory memory;
  float count = 0;  // how often the activation's profile has seen this point

  explicit operator bool() const { return block != nullptr; }
};

// Thrown from within an inlined method. The graph is then built anew, with a call to it.
struct NotInlinable {
  const Method* method;
};

class Builder : Immovable {
 public:
  Builder(Graph& graph, Environment& environment, bool may_speculate, std::span<const Method* const> not_inlinable);

  Graph& graph;
  Environment& environment;
  const bool may_speculate;
  const std::span<const Method* const> not_inlinable;
  Path path;

  const MethodFlow& flow_of(const Method& method);
  // Nodes that have been placed in blocks: a measure of the code to come.
  std::size_t size() const { return size_; }

  // --- Nodes ---

  // Appends the node to the path, or gives what is known to equal it.
  Node* add(Node& node);
  Node* add(Op op, Type type, std::initializer_list<Node*> inputs = {}) { return add(graph.node(op, type, inputs)); }
  Node* binary(Op op, Node* a, Node* b) { return add(op, a->type, {a, b}); }
  Node* binary(Op op, Node* a, std::int64_t b) { return simplifier().binary(op, a, b); }
  Node* select(const Test& test, Node* if_true, Node* if_false) { return simplifier().select(test, if_true, if_false); }
  Node* boolean(const Test& test) { return select(test, graph.int_constant(1), graph.int_constant(0)); }
  // To what a field of `kind` can hold.
  Node* narrowed(Node* value, Kind kind);

  Node* class_of(Node* object);
  Node* class_member(Node* klass, Kind kind, std::size_t offset);
  Node* mirror_of(Node* klass);
  Node* class_in_mirror(Node* mirror);
  Node* length_of(Node* array);
  // Of an object that is not null.
  Test is_instance(Node* object, Node* klass);
  Test is_non_null(Node* value) { return {Condition::ne, value, graph.null()}; }
  Test is_true(Node* value) { return {Condition::ne, value, graph.int_constant(0)}; }

  // --- What has been learned on the way here ---

  // The value with all that the path knows of it. What uses a refinement cannot rise above the check behind it.
  Node* refined(Node* value) const { return refined(value, *path.block); }
  Node* refined(Node* value, const Block& block) const;
  Node* refine(Node* value, const Facts& facts, Node* anchor);
  // For an access that needs `object` to be of a certain class: whether the verifier may have relied on a cast.
  Node* anchor_for(Node* object, bool has_that_class) const;
  std::optional<bool> decide(const Test& test) { return simplifier_.conditions.decide(*path.block, simplified(test)); }

  // --- Control ---

  // Gives the anchor for what relies on the test.
  Node* guard(const Test& test, Trap trap, FunctionRef<FrameState*()> state);
  // The path goes on where the test holds, and the other one is returned. One of them is dead if the test is decided.
  Path fork(const Test& test, float probability);
  // Both paths are alive, whatever is known.
  Path split(const Test& test, float probability);
  // A path from the path's block, whose end has been added, into a new successor.
  Path successor(float share);
  // Ends the path's block.
  void end(Node& last);
  // Continues where the paths meet; those that are dead do not count. Slots that are dead must be null in all.
  void join(std::span<Path> paths);

 private:
  struct Refinement {
    Node* node;
    const Refinement* older;
  };

  Simplifier& simplifier() {
    simplifier_.block = path.block;
    return simplifier_;
  }
  Test simplified(const Test& test);
  void learn(const Test& test, Node* anchor);
  void join_values(std::span<Path> paths, std::vector<Node*> Path::* values, Block& block);

  Simplifier simplifier_;
  NodeMap<const Refinement*> refinements_;
  NodeMap<std::uint8_t> was_cast_;
  std::unordered_map<const Method*, std::unique_ptr<MethodFlow>> flows_;
  std::size_t size_ = 0;
};

}  // namespace insula::vm::opt
