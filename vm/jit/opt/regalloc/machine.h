// What the register allocator knows of the processor. The back end defines these for a graph that it has lowered.
#pragma once

#include "jit/opt/ir/graph.h"
#include "support/function_ref.h"

namespace insula::vm::opt {

// The general registers, and then those for floating point.
using Register = std::uint8_t;
using RegisterSet = std::uint32_t;
inline constexpr Register machine_registers = 32;
inline constexpr Register no_register = 0xff;

constexpr RegisterSet only(Register reg) { return reg != no_register ? RegisterSet{1} << reg : 0; }

RegisterSet registers_for(Type type);
// Those that calls do not ask for, and that leaf calls keep.
RegisterSet quiet_registers();

struct OperandUse {
  Node* value;
  bool needs_register;
  Register hint = no_register;
};

// The values that the node's instructions read, through its fused inputs too. Constants are not among them.
void for_each_operand(const Node& node, FunctionRef<void(const OperandUse&)> visit);

struct Demands {
  RegisterSet temporaries = 0;  // hold no value, operand or result
  RegisterSet destroyed = 0;    // once the operands have been read
  Register result_hint = no_register;
  bool writes_result_early = false;  // so not into an operand's register
};

Demands demands_of(const Node& node);

}  // namespace insula::vm::opt
