// Linear scan with second chances (after Traub, Holloway and Smith): one walk over the blocks, which splits a lifetime
// wherever its register is wanted more, and gives it another at its next use. A block starts with the registers of its
// likeliest predecessor, so a call on a cold path costs the hot one nothing. A value is stored once, where it is
// defined, unless the places where it loses its register run less often than that.
#pragma once

#include <array>

#include "jit/opt/regalloc/machine.h"

namespace insula::vm::opt {

struct RegisterFile {
  std::array<Node*, machine_registers> values{};
  RegisterSet saved = 0;  // their values are in their slots too

  Register find(const Node* value) const {
    const auto* first = values.begin() + (is_floating_point(value->type) ? machine_registers / 2 : 0);
    const auto* found = std::find(first, first + machine_registers / 2, value);
    return found != first + machine_registers / 2 ? found - values.begin() : no_register;
  }
};

// No register stands for a slot: the source's, which may also be a constant, or the target's.
struct Move {
  Node* source;
  Register from;
  Node* target;  // another value only if it is a phi
  Register to;
};

// The registers around one node.
struct Step {
  std::span<const Move> moves;  // before the node, one by one; before a jump, all at once
  RegisterFile registers;       // after the moves
  RegisterSet lost = 0;         // by the time that the node reaches a safepoint
  Register result = no_register;
  std::span<Node* const> references;  // those that are live at the safepoint
};

struct SpillSlot {
  std::int32_t index = -1;
  bool is_stored_at_definition = false;  // and no move that stores it needs to be made
};

struct RegisterAssignment {
  explicit RegisterAssignment(const Graph& graph) : steps(graph), slots(graph), on_entry(graph.blocks.size()) {}

  NodeMap<Step*> steps;
  NodeMap<SpillSlot> slots;
  std::vector<RegisterFile> on_entry;  // by block
  std::int32_t slot_count = 0;
};

RegisterAssignment allocate_registers(Graph& graph);

}  // namespace insula::vm::opt
