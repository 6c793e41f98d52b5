#include "jit/opt/ir/validator.h"

#include <fmt/core.h>

#include "jit/opt/ir/text.h"

namespace insula::vm::opt {
namespace {

class GraphValidator {
 public:
  explicit GraphValidator(const Graph& graph) : graph_(graph), is_defined_(graph) {}

  std::optional<std::string> run() {
    for (const Block* block : graph_.blocks) {
      block_ = block;
      node_ = nullptr;
      check_edges(*block);
      if (fault_) return fault_;
      for (const Node* phi : block->phis) is_defined_[phi] = true;
      for (const Node* node : block->nodes) {
        check_node(*node);
        is_defined_[node] = true;
      }
      for (const Block* successor : block->successors) check_phis(*successor);
    }
    return fault_;
  }

 private:
  void expect(bool holds, std::string_view otherwise) {
    if (holds || fault_) return;
    fault_ = fmt::format("b{}: {}{}", block_->index, otherwise, node_ != nullptr ? ": " + to_text(*node_) : "");
  }

  bool is_in_graph(const Block* block) const {
    return block->index < graph_.blocks.size() && graph_.blocks[block->index] == block;
  }

  void check_edges(const Block& block) {
    expect(is_in_graph(&block), "its index is wrong");
    expect(!block.nodes.empty() && block.last().has(trait::ends_block), "it has no end");
    for (const Block* successor : block.successors) {
      expect(is_in_graph(successor) && std::ranges::count(successor->predecessors, &block) == 1,
             "an edge is one-sided");
      expect(block.successors.size() == 1 || successor->predecessors.size() == 1, "an edge is critical");
    }
    for (const Block* predecessor : block.predecessors) {
      expect(is_in_graph(predecessor) && std::ranges::count(predecessor->successors, &block) == 1,
             "an edge is one-sided");
      const bool is_back_edge = block.is_loop_header() && predecessor != block.predecessors.front();
      expect(is_back_edge == (predecessor->index >= block.index), "it is out of order");
      expect(!is_back_edge || block.dominates(*predecessor), "its loop has a second entry");
    }
    for (const Node* phi : block.phis) {
      expect(phi->block == &block && phi->inputs.size() == block.predecessors.size(), "a phi does not fit");
    }
  }

  void check_use(const Node* value) {
    expect(value->replacement == nullptr, "it uses a node that has been replaced");
    if (value->has(trait::floating)) return;
    expect(is_defined_.get(value) != 0 && value->block->dominates(*block_), "a definition does not dominate its use");
  }

  void check_input(const Node* input) {
    check_use(input);
    expect(input->type != Type::none && !input->is(Op::virtual_object), "an input has no value");
  }

  void check_phis(const Block& successor) {
    const std::size_t edge = successor.predecessor_index(*block_);
    for (const Node* phi : successor.phis) {
      node_ = phi;
      if (edge >= phi->inputs.size()) continue;
      check_input(phi->input(edge));
      expect(phi->input(edge)->type == phi->type, "a phi's input has another type");
    }
  }

  void check_node(const Node& node) {
    node_ = &node;
    expect(node.block == block_ && is_defined_.get(&node) == 0, "a node is in two places");
    expect(!node.has(trait::floating) && !node.is(Op::phi), "a node does not belong in a block");
    expect(node.has(trait::ends_block) == (&node == &block_->last()), "a block ends in its middle");
    for (const Node* input : node.inputs) check_input(input);
    if (node.anchor != nullptr) check_use(node.anchor);
    check_types(node);

    const bool needs_state = node.has(trait::slow_path) || node.is(Op::call) || node.is(Op::guard) || node.is(Op::trap);
    expect(!needs_state || node.state != nullptr, "a node lacks its frame state");
    if (node.state != nullptr) check_state(*node.state);
    if (node.on_throw == OnThrow::branch) {
      expect(block_->last().is(Op::if_thrown) && block_->nodes.end()[-2] == &node, "no if_thrown follows a node");
    }
  }

  void check_types(const Node& node) {
    if (node.has(trait::tests)) expect(node.input(0)->type == node.input(1)->type, "a test mixes types");
    if (node.op >= Op::add && node.op <= Op::round) {
      const bool is_shift = node.op >= Op::shl && node.op <= Op::rotl;
      for (std::size_t i = 0; i < node.inputs.size(); ++i) {
        expect(node.input(i)->type == (is_shift && i == 1 ? Type::int_ : node.type), "an operand has the wrong type");
      }
    }
    if (node.op >= Op::load_field && node.op <= Op::compare_exchange) {
      expect(node.input(0)->type == Type::ref, "an access has no object");
      const Type accessed = node.has(trait::writes) ? node.inputs.back()->type : node.type;
      expect(accessed == type_of(node.kind), "an access has the wrong kind");
    }
  }

  void check_state(const FrameState& state) {
    state.for_each_value([&](const Node* value) {
      check_use(value);
      if (!value->is(Op::virtual_object)) return;
      expect(std::ranges::count(state.snapshots, value, &Snapshot::object) == 1, "a virtual object has no snapshot");
    });
  }

  const Graph& graph_;
  NodeMap<std::uint8_t> is_defined_;
  const Block* block_ = nullptr;
  const Node* node_ = nullptr;
  std::optional<std::string> fault_;
};

}  // namespace

std::optional<std::string> find_fault(const Graph& graph) { return GraphValidator{graph}.run(); }

}  // namespace insula::vm::opt
