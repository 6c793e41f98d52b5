// rax and xmm15 are scratch: any node's code may destroy them, and no value lives in them. With rsp, rbp and the
// thread's register that leaves twelve general registers and fifteen for floating point.
#pragma once

#include "jit/opt/regalloc/machine.h"
#include "jit/x64/convention.h"

namespace insula::vm::opt {

inline constexpr Register first_xmm = jit::register_count;

constexpr Register register_of(jit::Gpr gpr) { return static_cast<Register>(gpr); }

// The one that a node gets when it needs a second scratch register of no particular name.
inline constexpr jit::Gpr temporary_register = jit::Gpr::r11;

// Calls visit(argument, slot).
template <class Visit>
void for_each_argument(const Node& call, Visit visit) {
  unsigned slot = 0;
  for (Node* argument : call.inputs) visit(argument, std::exchange(slot, slot + (is_wide(argument->type) ? 2 : 1)));
}

}  // namespace insula::vm::opt
