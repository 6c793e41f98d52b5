#include "jit/opt/regalloc/linear_scan.h"

#include <queue>
#include <ranges>

#include "jit/opt/regalloc/lifetimes.h"

namespace insula::vm::opt {
namespace {

template <class Visit>
void for_each_register(RegisterSet set, Visit visit) {
  for (; set != 0; set &= set - 1) visit(static_cast<Register>(std::countr_zero(set)));
}

class LinearScan {
 public:
  explicit LinearScan(Graph& graph)
      : graph_(graph),
        lifetimes_(graph),
        assignment_(graph),
        on_exit_(graph.blocks.size()),
        history_(lifetimes_.values.size()) {}

  RegisterAssignment run() && {
    for (Block* block : graph_.blocks) {
      block_ = block;
      position_ = lifetimes_.start_of(*block);
      enter_block();
      for (Node* node : block->nodes) {
        ++position_;
        allocate(*node);
      }
      on_exit_[block->index] = file_;
    }
    for (const Block* block : graph_.blocks) {
      if (block->last().is(Op::jump)) connect(*block, *block->successors.front());
    }
    assign_slots();
    return std::move(assignment_);
  }

 private:
  struct History {
    Register latest = no_register;
    bool needs_slot = false;
    float store_frequency = 0;
  };

  History& history(const Node* value) { return history_[lifetimes_.index_of(value)]; }
  Position next_use(const Node* value) const { return lifetimes_.next_use(value, *block_, position_); }
  bool is_used_before_call(const Node* value) const {
    const Position use = next_use(value);
    return use != never && use <= lifetimes_.next_call(*block_, position_);
  }

  // --- The register file ---

  void place(Node* value, Register reg, bool is_saved) {
    file_.values[reg] = value;
    file_.saved = is_saved ? file_.saved | only(reg) : file_.saved & ~only(reg);
    taken_ |= only(reg);
    history(value).latest = reg;
  }

  void vacate(Register reg) {
    file_.values[reg] = nullptr;
    taken_ &= ~only(reg);
  }

  void kill(std::span<const std::uint32_t> indexes) {
    for (const std::uint32_t index : indexes) {
      live_.erase(index);
      if (const Register reg = file_.find(lifetimes_.values[index].node); reg != no_register) vacate(reg);
    }
  }

  void note_store(Node* value, Register from, const Block& block) {
    moves_.push_back({value, from, value, no_register});
    history(value).needs_slot = true;
    history(value).store_frequency += block.frequency;
  }

  void spill(Register reg) {
    if ((file_.saved & only(reg)) == 0) note_store(file_.values[reg], reg, *block_);
    vacate(reg);
  }

  // The register that would spare a move later, if one of `candidates` would.
  Register preferred(const Node* value, RegisterSet candidates, Register hint) {
    const Lifetimes::Value& lifetime = lifetimes_.values[lifetimes_.index_of(value)];
    const RegisterFile* header = block_->loop != nullptr ? &assignment_.on_entry[block_->loop->header->index] : nullptr;
    const Register of_phi = lifetime.phi != nullptr ? history(lifetime.phi).latest : no_register;
    const Register in_loop = header != nullptr ? header->find(value) : no_register;
    for (const Register reg : {of_phi, in_loop, lifetime.hint, hint, history(value).latest}) {
      if ((candidates & only(reg)) != 0) return reg;
    }
    // What the loop's header holds is best left free for its return.
    RegisterSet unclaimed = candidates;
    for_each_register(header != nullptr ? candidates : 0, [&](Register reg) {
      if (header->values[reg] != nullptr) unclaimed &= ~only(reg);
    });
    if (unclaimed != 0) candidates = unclaimed;
    return std::countr_zero((candidates & quiet_registers()) != 0 ? candidates & quiet_registers() : candidates);
  }

  RegisterSet free_for(const Node* value) const { return registers_for(value->type) & ~taken_ & ~locked_; }

  // Spills the value that can wait longest, if it must.
  Register take_register(const Node* value, Register hint = no_register) {
    if (free_for(value) == 0) {
      Register victim = no_register;
      std::uint64_t furthest = 0;
      for_each_register(registers_for(value->type) & ~locked_, [&](Register reg) {
        const std::uint64_t distance = 2 * std::uint64_t{next_use(file_.values[reg])} + (file_.saved >> reg & 1);
        if (distance >= furthest) std::tie(victim, furthest) = std::pair{reg, distance};
      });
      spill(victim);
    }
    const Register reg = preferred(value, free_for(value), hint);
    if (const Node* phi = lifetimes_.values[lifetimes_.index_of(value)].phi;
        phi != nullptr && history(phi).latest == no_register) {
      history(phi).latest = reg;  // for its other inputs
    }
    return reg;
  }

  // --- Nodes ---

  void allocate(Node& node) {
    const Demands demands = demands_of(node);
    const Lifetimes::Deaths& deaths = lifetimes_.deaths_at(position_);
    moves_.clear();
    locked_ = demands.temporaries;
    for_each_register(demands.temporaries & taken_, [&](Register reg) { move_aside(reg); });
    const Register first_operand = load_operands(node);

    Step& step = graph_.make<Step>();
    step.registers = file_;
    const RegisterSet operands = std::exchange(locked_, demands.temporaries);
    if (demands.writes_result_early) locked_ = operands;
    if (!node.has(trait::slow_path)) kill(deaths.operands);
    const RegisterSet survivors = taken_;
    for_each_register(demands.destroyed & taken_, [&](Register reg) { spill(reg); });
    if (node.type != Type::none) {
      const bool is_fixed = node.is(Op::parameter) && demands.result_hint != no_register;
      step.result = is_fixed ? demands.result_hint : take_register(&node, first_operand);
    }
    step.lost = demands.destroyed | only(step.result) | (survivors & ~taken_);
    if (node.has(trait::slow_path) || node.is(Op::call)) step.references = live_references();
    if (node.has(trait::slow_path)) kill(deaths.operands);
    kill(deaths.in_state);
    if (node.type != Type::none && !deaths.result_is_unused) {
      place(&node, step.result, false);
      live_.insert(lifetimes_.index_of(&node));
    }
    step.moves = graph_.copy(moves_);
    assignment_.steps[&node] = &step;
  }

  void move_aside(Register reg) {
    Node* value = file_.values[reg];
    if (free_for(value) == 0) return spill(reg);
    const Register to = preferred(value, free_for(value), no_register);
    moves_.push_back({value, reg, value, to});
    place(value, to, (file_.saved & only(reg)) != 0);
    vacate(reg);
  }

  // Locks their registers, and gives the first one's.
  Register load_operands(const Node& node) {
    operands_.clear();
    for_each_operand(node, [&](const OperandUse& use) {
      operands_.push_back(use);
      if (!node.has(trait::calls) && !node.is(Op::new_multi_array)) locked_ |= only(file_.find(use.value));
    });
    for (const OperandUse& use : operands_) {
      if (file_.find(use.value) != no_register) continue;
      if (!use.needs_register && (node.has(trait::calls) || free_for(use.value) == 0 || !is_used_again(use.value)))
        continue;
      const Register reg = take_register(use.value);
      moves_.push_back({use.value, no_register, use.value, reg});
      place(use.value, reg, true);
      locked_ |= only(reg);
    }
    return operands_.empty() ? no_register : file_.find(operands_.front().value);
  }

  bool is_used_again(const Node* value) {
    const ScopedValue after{position_, position_ + 1};
    return next_use(value) < lifetimes_.next_call(*block_, position_);
  }

  std::span<Node* const> live_references() {
    std::vector<Node*> references;
    live_.for_each([&](std::uint32_t index) {
      if (Node* value = lifetimes_.values[index].node; value->type == Type::ref) references.push_back(value);
    });
    return graph_.copy(references);
  }

  // --- Blocks ---

  void enter_block() {
    live_ = lifetimes_.live_in(*block_);
    file_ = {};
    taken_ = locked_ = 0;
    if (block_->is_loop_header()) {
      enter_loop();
    } else if (!block_->predecessors.empty()) {
      enter_after(**std::ranges::max_element(block_->predecessors, {}, &Block::frequency));
    }
    for (const Node* phi : block_->phis) {
      live_.insert(lifetimes_.index_of(phi));
      if (file_.find(phi) == no_register) history(phi).needs_slot = true;
    }
    assignment_.on_entry[block_->index] = file_;
  }

  bool is_live(const Node* value) const { return value != nullptr && live_.contains(lifetimes_.index_of(value)); }

  void enter_after(const Block& likeliest) {
    const RegisterFile& before = on_exit_[likeliest.index];
    for (Register reg = 0; reg < machine_registers; ++reg) {
      Node* value = before.values[reg];
      if (!is_live(value)) continue;
      bool is_saved = true;
      float reloads = 0;
      for (const Block* predecessor : block_->predecessors) {
        const RegisterFile& file = on_exit_[predecessor->index];
        const Register there = file.find(value);
        if (there == no_register) reloads += predecessor->frequency;
        is_saved &= there == no_register || (file.saved & only(there)) != 0;
      }
      constexpr float cheap_share = 0.25F;
      const bool is_cheap = reloads == 0 || (!is_saved && reloads < cheap_share * likeliest.frequency);
      if (is_cheap || is_used_before_call(value)) place(value, reg, is_saved);
    }
    std::vector<Node*> unplaced;
    for (Node* phi : block_->phis) {
      const Register reg = before.find(phi->input(block_->predecessor_index(likeliest)));
      (free_for(phi) & only(reg)) != 0 ? place(phi, reg, false) : unplaced.push_back(phi);
    }
    for (Node* phi : unplaced) {
      if (free_for(phi) != 0 && is_used_before_call(phi)) place(phi, take_register(phi), false);
    }
  }

  // What the loop uses first gets a register. What it does not use keeps its own only if the loop can spare it, since
  // it would otherwise be loaded again in every round.
  void enter_loop() {
    const Loop& loop = *block_->loop;
    const RegisterFile& before = on_exit_[loop.preheader().index];
    const Position call = lifetimes_.next_call(*block_, position_);
    const Position horizon = std::min(call, lifetimes_.end_of(loop) - 1);
    const bool has_calls = call == horizon;

    std::vector<std::pair<Position, Node*>> candidates;
    for (Node* phi : block_->phis) candidates.emplace_back(has_calls ? next_use(phi) : position_, phi);
    live_.for_each([&](std::uint32_t index) {
      Node* value = lifetimes_.values[index].node;
      candidates.emplace_back(next_use(value), value);
    });
    std::ranges::stable_sort(candidates, {}, &std::pair<Position, Node*>::first);

    std::vector<Node*> chosen;
    for (const Type type : {Type::long_, Type::double_}) {
      auto alike = candidates | std::views::filter([&](const auto& candidate) {
                     return is_floating_point(candidate.second->type) == is_floating_point(type);
                   });
      // The loop's own values need the rest.
      constexpr int max_reserved = 4;
      const int own =
          static_cast<int>(lifetimes_.pressure_in(loop, type)) - static_cast<int>(std::ranges::distance(alike));
      int left = std::popcount(registers_for(type));
      for (const auto& [use, value] : alike) {
        const bool is_wanted = use <= horizon ? left > std::min(own, max_reserved)
                                              : !has_calls && left > own + 1 && before.find(value) != no_register;
        if (!is_wanted) continue;
        chosen.push_back(value);
        --left;
      }
    }

    const auto is_saved = [&](const Node* value) {
      const Register reg = before.find(value);
      return value->block != block_ && (reg == no_register || (before.saved & only(reg)) != 0);
    };
    std::erase_if(chosen, [&](Node* value) {
      const Register reg = before.find(value->block == block_ ? value->input(0) : value);
      if ((free_for(value) & only(reg)) == 0) return false;
      place(value, reg, is_saved(value));
      return true;
    });
    for (Node* value : chosen) place(value, take_register(value), is_saved(value));
  }

  void connect(const Block& from, const Block& to) {
    const RegisterFile& before = on_exit_[from.index];
    const RegisterFile& after = assignment_.on_entry[to.index];
    moves_.clear();
    for (Register reg = 0; reg < machine_registers; ++reg) {
      if (Node* value = after.values[reg]; value != nullptr && value->block != &to && before.values[reg] != value) {
        moves_.push_back({value, before.find(value), value, reg});
      }
      Node* value = before.values[reg];
      if (value != nullptr && (before.saved & only(reg)) == 0 && after.find(value) == no_register &&
          lifetimes_.live_in(to).contains(lifetimes_.index_of(value))) {
        note_store(value, reg, from);
      }
    }
    const std::size_t edge = to.predecessor_index(from);
    for (Node* phi : to.phis) moves_.push_back({phi->input(edge), before.find(phi->input(edge)), phi, after.find(phi)});
    assignment_.steps[&from.last()]->moves = graph_.copy(moves_);
  }

  // --- Slots ---

  void assign_slots() {
    using InUse = std::pair<Position, std::int32_t>;
    std::priority_queue<InUse, std::vector<InUse>, std::greater<>> in_use;
    for (std::size_t index = 0; index < history_.size(); ++index) {
      if (!history_[index].needs_slot) continue;
      const Lifetimes::Value& value = lifetimes_.values[index];
      SpillSlot& slot = assignment_.slots[value.node];
      if (!in_use.empty() && in_use.top().first < value.first) {
        slot.index = in_use.top().second;
        in_use.pop();
      } else {
        slot.index = assignment_.slot_count++;
      }
      in_use.emplace(value.last, slot.index);
      constexpr float rounding_allowance = 0.9F;
      slot.is_stored_at_definition =
          history_[index].store_frequency >= rounding_allowance * value.node->block->frequency;
    }
  }

  Graph& graph_;
  const Lifetimes lifetimes_;
  RegisterAssignment assignment_;
  std::vector<RegisterFile> on_exit_;  // by block
  std::vector<History> history_;       // by value

  const Block* block_ = nullptr;
  Position position_ = 0;
  ValueSet live_;
  RegisterFile file_;
  RegisterSet taken_ = 0;
  RegisterSet locked_ = 0;  // by the current node
  std::vector<OperandUse> operands_;
  std::vector<Move> moves_;
};

}  // namespace

RegisterAssignment allocate_registers(Graph& graph) { return LinearScan{graph}.run(); }

}  // namespace insula::vm::opt
