#include "jit/opt/regalloc/lifetimes.h"

#include <ranges>

namespace insula::vm::opt {
namespace {

// Of a block's frequency: a use or a call that is rarer than this does not count from there.
constexpr float min_use_share = 0.1F;
constexpr float min_call_share = 0.5F;

template <class Visit>
void for_each_state_value(const Node& node, Visit visit) {
  if (node.state == nullptr) return;
  node.state->for_each_value([&](const Node* value) {
    if (!value->has(trait::floating)) visit(value);
  });
}

// The inputs that a block gives to the phis of its successor.
template <class Visit>
void for_each_phi_input(const Block& block, Visit visit) {
  if (block.successors.size() != 1) return;
  const Block& successor = *block.successors.front();
  const std::size_t edge = successor.predecessor_index(block);
  for (Node* phi : successor.phis) {
    if (!phi->input(edge)->has(trait::floating)) visit(phi->input(edge), phi);
  }
}

}  // namespace

Lifetimes::Lifetimes(Graph& graph) : graph_(graph), index_(graph) {
  number_values();
  find_uses();
  find_live_sets();
  deaths_.resize(starts_.back());
  pressure_.resize(graph.blocks.size());
  for (const Block* block : graph.blocks) find_deaths(*block);
}

void Lifetimes::number_values() {
  Position position = 0;
  const auto define = [&](Node* node) {
    index_[node] = values.size();
    values.push_back({node, position, position});
  };
  for (const Block* block : graph_.blocks) {
    starts_.push_back(position);
    std::ranges::for_each(block->phis, define);
    for (Node* node : block->nodes) {
      ++position;
      if (node->type != Type::none) define(node);
    }
    ++position;
  }
  starts_.push_back(position);
}

void Lifetimes::find_uses() {
  for (const Block* block : graph_.blocks) {
    Use here{start_of(*block), block->frequency};
    for (const Node* node : block->nodes) {
      ++here.position;
      for_each_operand(*node, [&](const OperandUse& use) {
        Value& value = values[index_of(use.value)];
        if (value.hint == no_register) value.hint = use.hint;
        value.uses.push_back(here);
      });
      if (node->is(Op::call)) calls_.push_back(here);
    }
    for_each_phi_input(*block, [&](const Node* input, Node* phi) {
      Value& value = values[index_of(input)];
      value.uses.push_back(here);
      if (value.phi == nullptr || phi->block->is_loop_header()) value.phi = phi;
    });
  }
}

ValueSet Lifetimes::live_out(const Block& block) const {
  ValueSet live{values.size()};
  for (const Block* successor : block.successors) live.insert_all(live_in(*successor));
  for_each_phi_input(block, [&](const Node* input, const Node*) { live.insert(index_of(input)); });
  return live;
}

// One pass backwards. What is live into a loop's header is defined before the loop, and so live throughout it.
void Lifetimes::find_live_sets() {
  live_in_.assign(graph_.blocks.size(), ValueSet{values.size()});
  for (const Block* block : graph_.blocks | std::views::reverse) {
    ValueSet live = live_out(*block);
    for (const Node* node : block->nodes | std::views::reverse) {
      if (node->type != Type::none) live.erase(index_of(node));
      for_each_operand(*node, [&](const OperandUse& use) { live.insert(index_of(use.value)); });
      for_each_state_value(*node, [&](const Node* value) { live.insert(index_of(value)); });
    }
    for (const Node* phi : block->phis) live.erase(index_of(phi));
    if (block->is_loop_header()) {
      for (const Block* inside : graph_.blocks_of(*block->loop)) live_in_[inside->index].insert_all(live);
    } else {
      live_in_[block->index] = std::move(live);
    }
  }
}

void Lifetimes::find_deaths(const Block& block) {
  ValueSet live = live_out(block);
  Position position = starts_[block.index + 1] - 1;
  std::array<unsigned, 2> count{};
  const auto note_live = [&](std::uint32_t index) {
    ++count[is_floating_point(values[index].node->type) ? 1 : 0];
    values[index].last = std::max(values[index].last, position);
  };
  live.for_each(note_live);

  std::vector<std::uint32_t> dying;
  const auto use = [&](const Node* value) {
    const std::uint32_t index = index_of(value);
    if (live.contains(index)) return;
    live.insert(index);
    note_live(index);
    dying.push_back(index);
  };
  for (const Node* node : block.nodes | std::views::reverse) {
    Deaths& deaths = deaths_[position];
    if (node->type != Type::none) {
      deaths.result_is_unused = !live.contains(index_of(node));
      if (!deaths.result_is_unused) --count[is_floating_point(node->type) ? 1 : 0];
      live.erase(index_of(node));
    }
    dying.clear();
    for_each_state_value(*node, use);
    const std::size_t in_state = dying.size();
    for_each_operand(*node, [&](const OperandUse& operand) { use(operand.value); });
    const std::span<const std::uint32_t> all = graph_.copy(dying);
    deaths.in_state = all.first(in_state);
    deaths.operands = all.subspan(in_state);
    for (std::size_t i = 0; i < count.size(); ++i)
      pressure_[block.index][i] = std::max(pressure_[block.index][i], count[i]);
    --position;
  }
}

unsigned Lifetimes::pressure_in(const Loop& loop, Type type) const {
  unsigned most = 0;
  for (const Block* block : graph_.blocks_of(loop)) {
    if (block->frequency < min_use_share * loop.header->frequency) continue;
    most = std::max(most, pressure_[block->index][is_floating_point(type) ? 1 : 0]);
  }
  return most;
}

Position Lifetimes::next_of(std::span<const Use> uses, float min_frequency, const Loop* loop, Position from) const {
  constexpr std::size_t search_limit = 16;
  const auto first_from = [&](Position start) {
    const std::span<const Use> ahead{std::ranges::lower_bound(uses, start, {}, &Use::position), uses.end()};
    for (const Use& use : ahead | std::views::take(search_limit)) {
      if (use.frequency >= min_frequency) return use.position;
    }
    return never;
  };
  const Position next = first_from(from);
  if (loop == nullptr || next < end_of(*loop)) return next;
  const Position start = start_of(*loop->header);
  const Position again = first_from(start);
  if (again < from) return end_of(*loop) + (again - start);
  return next == never ? never : next + (end_of(*loop) - start);
}

Position Lifetimes::next_use(const Node* value, const Block& block, Position from) const {
  const bool outlives_round = block.loop != nullptr && !block.loop->contains(*value->block);
  return next_of(values[index_of(value)].uses, min_use_share * block.frequency, outlives_round ? block.loop : nullptr,
                 from);
}

Position Lifetimes::next_call(const Block& block, Position from) const {
  return next_of(calls_, min_call_share * block.frequency, block.loop, from);
}

}  // namespace insula::vm::opt
