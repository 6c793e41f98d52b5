// How compiled code calls and is called. Both tiers, the stubs and the adapters keep to it.
//
// A call goes through Method::entry, with the callee's Method* in rbx. Arguments travel by slot, whatever their types:
// the first six in registers, the rest on the stack. A float or a double travels as its bits, and the second slot of a
// long or a double is unused. A Ref is always zero-extended, so a field is [r*8+offset]; the high half of an int or a
// float means nothing. The result is in rax, a small integer widened to int.
//
// The carry flag on return says that an exception is pending on the thread. Only r15, rbp and rsp survive a call.
//
//   rbp+24   slot 7 ...      stack arguments are the callee's to change, and to show to the collector
//   rbp+16   slot 6
//   rbp+8    return address
//   rbp      caller's rbp    every frame that calls has one
//   rbp-8    the tier's own ...
//   rsp      outgoing slot 6, 16-byte aligned at a call
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "support/units.h"

namespace insula::vm::jit {

// By their numbers in an instruction.
enum class Gpr : std::uint8_t { rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15 };
inline constexpr unsigned register_count = 16;

inline constexpr Gpr thread_register = Gpr::r15;
inline constexpr Gpr method_register = Gpr::rbx;
inline constexpr Gpr result_register = Gpr::rax;
// The same as C's, so that a routine in C++ takes a Java call's arguments where they are.
inline constexpr std::array argument_registers{Gpr::rdi, Gpr::rsi, Gpr::rdx, Gpr::rcx, Gpr::r8, Gpr::r9};

// From the callee's rbp.
constexpr int stack_argument_offset(unsigned slot) {
  return 16 + 8 * static_cast<int>(slot - argument_registers.size());
}

// A prologue checks the stack before it takes its frame, so the frame must fit well within Thread::stack_reserve.
inline constexpr std::size_t max_frame_size = 16 * KiB;

}  // namespace insula::vm::jit
