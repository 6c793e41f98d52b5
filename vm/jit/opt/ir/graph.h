// A method in SSA form: blocks of nodes, all in one zone that is freed with the graph.
//
// Invariants, which the validator checks:
//   - a block with several successors is the only predecessor of each, so every edge has a place for moves
//   - every loop has one header, whose first predecessor is the only way in
#pragma once

#include <initializer_list>
#include <memory_resource>
#include <unordered_map>
#include <vector>

#include "jit/opt/ir/node.h"
#include "support/scoped.h"

namespace insula::vm::opt {

template <class T>
using List = std::pmr::vector<T>;

// Thrown when a method is beyond the compiler.
struct Unsupported {
  const char* reason;
};

struct Loop {
  Block* header;
  Loop* parent = nullptr;
  // It takes up a run of Graph::blocks.
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  Block& preheader() const;
  bool contains(const Block& block) const;
  bool is_invariant(const Node* value) const { return value->has(trait::floating) || !contains(*value->block); }
  // Whether every way round leads through the block.
  bool runs_every_round(const Block& block) const;
  // For each entry.
  float expected_rounds() const;
};

struct Block {
  explicit Block(std::pmr::memory_resource* zone) : phis(zone), nodes(zone), predecessors(zone), successors(zone) {}

  List<Node*> phis;
  List<Node*> nodes;
  List<Block*> predecessors;
  List<Block*> successors;
  float frequency = 1;  // runs for each run of the method

  std::uint32_t index = 0;  // in Graph::blocks
  Loop* loop = nullptr;     // the innermost
  Block* dominator = nullptr;

  Node& last() const { return *nodes.back(); }
  bool is_loop_header() const { return loop != nullptr && loop->header == this; }
  std::size_t predecessor_index(const Block& predecessor) const;

  void append(Node& node) {
    node.block = this;
    nodes.push_back(&node);
  }
  void insert_before_last(Node& node) {
    node.block = this;
    nodes.insert(nodes.end() - 1, &node);
  }
  void add_successor(Block& successor) {
    successors.push_back(&successor);
    successor.predecessors.push_back(this);
  }
  // With its inputs of the phis.
  void remove_predecessor(const Block& predecessor);

  // Takes the common dominator of the predecessors so far, which must have theirs.
  void find_dominator();
  // Logarithmic, and right while the graph is still growing.
  bool dominates(const Block& other) const { return other.depth_ >= depth_ && other.dominator_at(depth_) == this; }

 private:
  friend class Graph;

  void set_dominator(Block* block);
  const Block* dominator_at(std::uint32_t depth) const {
    const Block* block = this;
    while (block->depth_ > depth)
      block = block->far_dominator_->depth_ >= depth ? block->far_dominator_ : block->dominator;
    return block;
  }

  std::uint32_t depth_ = 0;
  Block* far_dominator_ = this;  // a skip pointer, placed as in a skew-binary list
};

inline Block& Loop::preheader() const { return *header->predecessors.front(); }
inline bool Loop::contains(const Block& block) const { return begin <= block.index && block.index < end; }
inline float Loop::expected_rounds() const { return header->frequency / preheader().frequency; }

inline bool Loop::runs_every_round(const Block& block) const {
  const auto back_edges = std::span{header->predecessors}.subspan(1);
  return std::ranges::all_of(back_edges, [&](const Block* latch) { return block.dominates(*latch); });
}

class Graph : Immovable {
  std::pmr::monotonic_buffer_resource zone_{64 * KiB};

 public:
  Graph();

  // After order_blocks: each block comes after its predecessors, back edges aside, and a loop's blocks are together.
  List<Block*> blocks{&zone_};
  List<Loop*> loops{&zone_};  // each before the loops around it

  Block& entry() const { return *blocks.front(); }
  std::span<Block* const> blocks_of(const Loop& loop) const { return {&blocks[loop.begin], loop.end - loop.begin}; }
  // Ids lie below it.
  std::uint32_t node_count() const { return node_count_; }

  // --- The zone. Destructors do not run. ---

  std::pmr::memory_resource* zone() { return &zone_; }

  template <class T, class... Arguments>
  T& make(Arguments&&... arguments) {
    return *new (zone_.allocate(sizeof(T), alignof(T))) T{std::forward<Arguments>(arguments)...};
  }

  template <class T>
  std::span<T> make_array(std::size_t count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
    auto* first = static_cast<T*>(zone_.allocate(count * sizeof(T), alignof(T)));
    std::uninitialized_value_construct_n(first, count);
    return {first, count};
  }

  template <class Items>
  auto copy(const Items& items) {
    const auto copies = make_array<std::remove_cvref_t<decltype(*items.begin())>>(items.size());
    std::copy(items.begin(), items.end(), copies.begin());
    return copies;
  }

  // --- Nodes, as yet in no block ---

  Node& node(Op op, Type type, std::initializer_list<Node*> inputs = {});
  Node& node(Op op, Type type, const Test& test, std::initializer_list<Node*> more = {});

  // There is one node for each constant. An int's bits are sign-extended, and so are a float's.
  Node* constant(Type type, std::int64_t bits);
  Node* int_constant(std::int32_t value) { return constant(Type::int_, value); }
  Node* null() { return constant(Type::ref, 0); }
  Node* class_id(Class& klass);
  Node* pin() const { return pin_; }

  // --- Blocks ---

  Block& new_block(float frequency);
  Node& add_phi(Block& block, Type type, std::span<Node* const> inputs);
  Node& add_jump(Block& from, Block& to);

  // --- Upkeep ---

  // Drops the blocks that cannot be reached, joins those that follow each other, and finds the order, the dominators
  // and the loops. A likelier successor comes first.
  void order_blocks();

  // Makes the node's inputs and anchor name no node that has been replaced.
  static void resolve_operands(Node& node);
  // Does so for every node and every frame state, and drops the replaced nodes.
  void apply_replacements();

  template <class Visit>
  void for_each_node(Visit visit) const {
    for (const Block* block : blocks) {
      for (Node* phi : block->phis) visit(*phi);
      for (Node* node : block->nodes) visit(*node);
    }
  }

 private:
  void drop_unreachable_blocks();
  void join_blocks();
  void find_loops();
  void gather_loops();

  std::uint32_t node_count_ = 0;
  std::pmr::unordered_map<std::int64_t, Node*> constants_[std::size(type_names)];
  std::pmr::unordered_map<const Class*, Node*> class_ids_{&zone_};
  Node* pin_;
};

// Something for each node, even those made later.
template <class T>
class NodeMap {
 public:
  explicit NodeMap(const Graph& graph) : entries_(graph.node_count()) {}

  T& operator[](const Node* node) {
    if (node->id >= entries_.size()) entries_.resize(2 * node->id + 1);
    return entries_[node->id];
  }
  T get(const Node* node) const { return node->id < entries_.size() ? entries_[node->id] : T{}; }

 private:
  std::vector<T> entries_;
};

// Of a phi with these inputs.
Facts merged_facts(std::span<Node* const> values);

}  // namespace insula::vm::opt
