#pragma once

#include <bit>

#include "jit/opt/regalloc/machine.h"

namespace insula::vm::opt {

// Of a node in the order of Graph::blocks. A block's phis share the position before its first node.
using Position = std::uint32_t;
inline constexpr Position never = UINT32_MAX;

// A set of the values that Lifetimes has numbered.
class ValueSet {
 public:
  explicit ValueSet(std::size_t values = 0) : words_((values + 63) / 64) {}

  bool contains(std::uint32_t value) const { return (words_[value / 64] & bit(value)) != 0; }
  void insert(std::uint32_t value) { words_[value / 64] |= bit(value); }
  void erase(std::uint32_t value) { words_[value / 64] &= ~bit(value); }
  void insert_all(const ValueSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (std::uint32_t i = 0; i < words_.size(); ++i) {
      for (std::uint64_t left = words_[i]; left != 0; left &= left - 1) visit(64 * i + std::countr_zero(left));
    }
  }

 private:
  static std::uint64_t bit(std::uint32_t value) { return std::uint64_t{1} << value % 64; }

  std::vector<std::uint64_t> words_;
};

// Where each value is live and where it is used.
class Lifetimes {
 public:
  struct Use {
    Position position;
    float frequency;
  };

  struct Value {
    Node* node;
    Position first;         // its definition
    Position last;          // it is live nowhere behind this
    std::vector<Use> uses;  // by instructions and phis, in order; not by frame states, which can read memory
    Register hint = no_register;
    Node* phi = nullptr;  // one that it is an input of
  };

  // What a node is the last to need. Its frame state, and with it any operand that it names, outlasts the others.
  struct Deaths {
    std::span<const std::uint32_t> operands;
    std::span<const std::uint32_t> in_state;
    bool result_is_unused = false;
  };

  explicit Lifetimes(Graph& graph);

  std::vector<Value> values;

  std::uint32_t index_of(const Node* value) const { return index_.get(value); }
  Position start_of(const Block& block) const { return starts_[block.index]; }
  const ValueSet& live_in(const Block& block) const { return live_in_[block.index]; }  // without its phis
  const Deaths& deaths_at(Position position) const { return deaths_[position]; }
  // The most values of that type's registers that are live at once in the loop's hot blocks.
  unsigned pressure_in(const Loop& loop, Type type) const;

  // Estimates, from the order of the blocks and their frequencies. In a loop they may lie in its next round.
  Position next_use(const Node* value, const Block& block, Position from) const;
  Position next_call(const Block& block, Position from) const;
  Position end_of(const Loop& loop) const { return starts_[loop.end]; }

 private:
  void number_values();
  void find_uses();
  void find_live_sets();
  void find_deaths(const Block& block);
  ValueSet live_out(const Block& block) const;
  Position next_of(std::span<const Use> uses, float min_frequency, const Loop* loop, Position from) const;

  Graph& graph_;
  NodeMap<std::uint32_t> index_;
  std::vector<Position> starts_;  // by block, and then the end
  std::vector<ValueSet> live_in_;
  std::vector<Deaths> deaths_;
  std::vector<std::array<unsigned, 2>> pressure_;  // by block: general and floating-point values
  std::vector<Use> calls_;
};

}  // namespace insula::vm::opt
