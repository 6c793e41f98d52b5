#include "jit/x64/opt/lowering.h"

#include "jit/opt/passes/passes.h"

namespace insula::vm::opt {
namespace {

bool is_raw_access(const Node& node) { return node.op >= Op::load_raw && node.op <= Op::compare_exchange; }
bool is_plain_store(const Node& node) {
  return node.is(Op::store_field) || node.is(Op::store_element) || node.is(Op::store_raw);
}
bool is_two_operand_arithmetic(const Node& node) {
  return node.is(Op::add) || node.is(Op::sub) || node.is(Op::mul) || (node.op >= Op::and_ && node.op <= Op::xor_) ||
         (node.is(Op::div) && is_floating_point(node.type));
}

bool takes_constant(const Node& node, std::size_t index) {
  const Node& constant = *node.input(index);
  const bool is_short = !constant.is_constant() || fits_in_32_bits(constant.immediate);
  if (is_plain_store(node) && index == node.inputs.size() - 1) return is_short;
  if (is_raw_access(node) && index < 2) return constant.is_constant(0);
  if (node.is(Op::load_element) || node.is(Op::store_element))
    return index == 1 && Range{0, UINT16_MAX}.contains(constant.facts.range);
  if (node.has(trait::tests) && index < 2) return index == 1 && is_short && !is_floating_point(constant.type);
  if (node.is(Op::new_array))
    return index == 0 || (node.input(0)->is(Op::class_id) && Range{0, UINT16_MAX}.contains(constant.facts.range));
  if (node.is(Op::is_subtype)) return index == 1 && constant.is(Op::class_id);
  if (is_two_operand_arithmetic(node) && index == 1) return is_short || is_floating_point(node.type);
  if (node.op >= Op::shl && node.op <= Op::rotl) return true;
  return !needs_register(node, index);
}

class Lowering {
 public:
  explicit Lowering(Graph& graph) : graph_(graph), uses_(graph), epoch_(graph) {}

  void run() {
    graph_.for_each_node([&](Node& node) { strip(node); });
    graph_.apply_replacements();
    remove_dead_nodes(graph_);
    graph_.for_each_node([&](const Node& node) {
      for (const Node* input : node.inputs) ++uses_[input];
      if (node.state != nullptr) node.state->for_each_value([&](const Node* value) { ++uses_[value]; });
    });
    for (Block* block : graph_.blocks) {
      ++now_;
      for (Node* node : block->nodes) select_operands(*node);
    }
    remove_dead_nodes(graph_);
    for (Block* block : graph_.blocks) {
      const std::vector<Node*> nodes{block->nodes.begin(), block->nodes.end()};
      block->nodes.clear();
      for (Node* node : nodes) {
        copy_constants(*node, *block);
        block->append(*node);
      }
    }
  }

 private:
  void strip(Node& node) {
    node.anchor = nullptr;
    if (node.is(Op::refine)) node.replacement = node.input(0);
    if (node.is(Op::jump)) node.state = nullptr;
    if (is_plain_store(node) && node.inputs.back()->is(Op::narrow) &&
        size_of(node.inputs.back()->kind) >= size_of(node.kind)) {
      node.inputs.back() = node.inputs.back()->input(0);
    }
    if (is_raw_access(node)) {
      Node*& offset = node.inputs[1];
      const Node& displacement = offset->is(Op::add) ? *offset->input(1) : *offset;
      if (displacement.is_constant() && displacement.immediate >= 0 && displacement.immediate < INT32_MAX / 2) {
        node.immediate = displacement.immediate;
        offset = offset->is(Op::add) ? offset->input(0) : graph_.constant(Type::long_, 0);
      }
    }
  }

  // Whether `user` could do the load's work at no loss. What never changes is cheaper to read again than to keep.
  bool is_memory_operand(const Node& load) const {
    if (load.is(Op::class_of) || load.is(Op::length)) return true;
    const bool is_load = load.is(Op::load_field) || load.is(Op::load_element) || load.is(Op::load_class);
    return is_load && !load.is_volatile && uses_.get(&load) == 1 && epoch_.get(&load) == now_;
  }

  static bool is_full_width(const Node& load) {
    return load.is(Op::class_of) || load.is(Op::length) || size_of(load.kind) >= sizeof(std::int32_t);
  }

  // The input becomes a node of the user's own, in no block.
  Node& fuse(Node& user, std::size_t index) {
    const Node& original = *user.input(index);
    Node& fused = graph_.node(original.op, original.type);
    const std::uint32_t id = fused.id;
    fused = original;
    fused.id = id;
    fused.inputs = graph_.copy(original.inputs);
    fused.is_fused = true;
    return *(user.inputs[index] = &fused);
  }

  void select_operands(Node& node) {
    if (node.has(trait::tests)) {
      select_test_operands(node);
    } else if (node.is(Op::and_) && node.input(1)->is_constant(UINT8_MAX) && is_memory_operand(*node.input(0)) &&
               node.input(0)->kind == Kind::byte) {
      fuse(node, 0);
    } else if (is_two_operand_arithmetic(node)) {
      const auto is_operand = [&](std::size_t i) {
        return !node.input(i)->is(Op::length) && is_memory_operand(*node.input(i)) && is_full_width(*node.input(i));
      };
      if (node.has(trait::commutative) && is_operand(0) && !node.input(1)->has(trait::floating))
        std::swap(node.inputs[0], node.inputs[1]);
      if (is_operand(1) && !node.input(1)->is(Op::load_element)) fuse(node, 1);
    } else if (node.is(Op::is_subtype) && node.input(0)->is(Op::class_of)) {
      fuse(node, 0);
    }
    epoch_[&node] = now_;
    if (node.has(trait::writes) || node.has(trait::slow_path) || node.has(trait::calls) || node.is_volatile) ++now_;
  }

  void select_test_operands(Node& node) {
    const Node& a = *node.input(0);
    const Node& b = *node.input(1);
    if (is_floating_point(a.type)) return;
    if (is_zero_test(node) &&
        (a.is(Op::is_subtype) || (a.is(Op::and_) && uses_.get(&a) == 1 &&
                                  std::ranges::none_of(a.inputs, [](const Node* input) { return input->is_fused; })))) {
      fuse(node, 0);
    } else if (is_memory_operand(b) && is_full_width(b)) {
      fuse(node, 1);
    } else if (is_memory_operand(a) && (is_full_width(a) || (is_zero_test(node)))) {
      fuse(node, 0);
    }
  }

  void copy_constants(Node& node, Block& block) {
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      Node*& input = node.inputs[i];
      if (input->is_fused) copy_constants(*input, block);
      if (!input->has(trait::floating) || takes_constant(node, i)) continue;
      input = &graph_.node(Op::copy, input->type, {input});
      block.append(*input);
    }
  }

  Graph& graph_;
  NodeMap<std::uint32_t> uses_;
  // Two nodes of one epoch lie in one block, with nothing between them that changes memory.
  NodeMap<std::uint32_t> epoch_;
  std::uint32_t now_ = 0;
};

}  // namespace

bool needs_register(const Node& node, std::size_t input) {
  if (node.is_fused && node.is(Op::and_)) return input == 0;
  if (node.has(trait::tests)) {
    // One operand of a comparison may be in memory.
    if (input >= 2) return false;
    if (is_floating_point(node.input(0)->type)) return true;
    return input == 0 ? !node.input(1)->has(trait::floating) : node.input(0)->is_fused;
  }
  if (is_two_operand_arithmetic(node)) return false;
  switch (node.op) {
    case Op::copy:
    case Op::neg:
    case Op::abs:
    case Op::reinterpret:
    case Op::reverse_bytes:
    case Op::keep_alive:
    case Op::new_multi_array:
    case Op::call_runtime:
    case Op::call:
    case Op::call_routine:
    case Op::lanewise:
    case Op::return_:
    case Op::throw_:
    case Op::trap:
      return false;
    case Op::shl:
    case Op::shr:
    case Op::ushr:
    case Op::rotl:
    case Op::div:
    case Op::rem:
    case Op::mul_high:
      return input == 1;
    case Op::compare_exchange:
    case Op::exchange:
    case Op::fetch_add:
      return input != 2;
    default:
      return true;
  }
}

void lower(Graph& graph) { Lowering{graph}.run(); }

}  // namespace insula::vm::opt
