#include "jit/opt/ir/graph.h"

#include <optional>

namespace insula::vm::opt {

std::string_view name_of(Op op) {
  static constexpr std::string_view names[] = {
#define OP(name, traits) #name,
#include "jit/opt/ir/ops.def"
#undef OP
  };
  const std::string_view name = names[static_cast<int>(op)];
  return name.substr(0, name.find_last_not_of('_') + 1);
}

Facts merged_facts(std::span<Node* const> values) {
  std::optional<Facts> merged;
  bool may_be_null = false;
  for (const Node* value : values) {
    if (value->is_null()) {
      may_be_null = true;
    } else {
      merged = merged ? merged->either(value->facts) : value->facts;
    }
  }
  Facts facts = merged.value_or(Facts{});
  facts.is_non_null = facts.is_non_null && !may_be_null;
  return facts;
}

std::size_t Block::predecessor_index(const Block& predecessor) const {
  return std::ranges::find(predecessors, &predecessor) - predecessors.begin();
}

void Block::remove_predecessor(const Block& predecessor) {
  const std::size_t at = predecessor_index(predecessor);
  predecessors.erase(predecessors.begin() + at);
  for (Node* phi : phis) {
    std::shift_left(phi->inputs.begin() + at, phi->inputs.end(), 1);
    phi->inputs = phi->inputs.first(predecessors.size());
  }
}

Graph::Graph() : pin_(&node(Op::pin, Type::none)) { new_block(1); }

Node& Graph::node(Op op, Type type, std::initializer_list<Node*> inputs) {
  Node& made = make<Node>(op, type);
  made.id = node_count_++;
  made.inputs = copy(inputs);
  return made;
}

Node& Graph::node(Op op, Type type, const Test& test, std::initializer_list<Node*> more) {
  Node& made = node(op, type);
  made.condition = test.condition;
  made.inputs = make_array<Node*>(2 + more.size());
  made.inputs[0] = test.a;
  made.inputs[1] = test.b;
  std::ranges::copy(more, made.inputs.begin() + 2);
  return made;
}

Node* Graph::constant(Type type, std::int64_t bits) {
  if (!is_wide(type)) bits = static_cast<std::int32_t>(bits);
  Node*& known = constants_[static_cast<int>(type)][bits];
  if (known == nullptr) {
    known = &node(Op::constant, type);
    known->immediate = bits;
    if (type == Type::int_) known->facts.range = Range::between(bits, bits);
  }
  return known;
}

Node* Graph::class_id(Class& klass) {
  Node*& known = class_ids_[&klass];
  if (known == nullptr) {
    known = &node(Op::class_id, Type::int_);
    known->klass = &klass;
    known->facts = {&klass, true};
  }
  return known;
}

Block& Graph::new_block(float frequency) {
  Block& block = make<Block>(Block{&zone_});
  block.set_dominator(nullptr);
  block.frequency = frequency;
  block.index = blocks.size();
  blocks.push_back(&block);
  return block;
}

Node& Graph::add_phi(Block& block, Type type, std::span<Node* const> inputs) {
  Node& phi = node(Op::phi, type);
  phi.inputs = copy(inputs);
  phi.block = &block;
  block.phis.push_back(&phi);
  return phi;
}

Node& Graph::add_jump(Block& from, Block& to) {
  Node& jump = node(Op::jump, Type::none);
  from.append(jump);
  from.add_successor(to);
  return jump;
}

void Graph::resolve_operands(Node& node) {
  for (Node*& input : node.inputs) input = resolved(input);
  if (node.anchor != nullptr) node.anchor = as_anchor(resolved(node.anchor));
}

void Graph::apply_replacements() {
  const auto is_replaced = [](const Node* node) { return node->replacement != nullptr; };
  for (Block* block : blocks) {
    std::erase_if(block->phis, is_replaced);
    std::erase_if(block->nodes, is_replaced);
  }
  for_each_node([](Node& node) {
    resolve_operands(node);
    if (node.state != nullptr) node.state->for_each_value([](Node*& value) { value = resolved(value); });
  });
}

}  // namespace insula::vm::opt
