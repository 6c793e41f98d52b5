#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "classfile/bytecode.h"

namespace insula::vm {

// What a jsr pushed, and where in the frame it now lies.
struct ReturnAddress {
  std::uint32_t slot;  // the locals count from 0, then the stack from max_locals
  Bci target;          // the instruction after the jsr
  Bci subroutine;

  auto operator<=>(const ReturnAddress&) const = default;
};

// What is known of a frame without types: how deep its stack is, and where references and return addresses lie.
struct FrameShape {
  std::vector<bool> stack;               // from the bottom up; true for a reference
  std::vector<ReturnAddress> addresses;  // by slot

  // Becomes the shape after `instruction`. Throws BadCode if the stack runs out.
  void step(const ConstantPool& constants, const Code& code, const Instruction& instruction);
};

// Calls `copy(from, to)` for each slot that a pop, a dup or a swap pushes; both count from the lowest slot it pops.
template <class Copy>
void for_each_shuffled_slot(const OpInfo& op, Copy copy) {
  for (unsigned to = 0; to < op.pushes.size(); ++to) copy(static_cast<unsigned>(op.pushes[to] - 'a'), to);
}

}  // namespace insula::vm
