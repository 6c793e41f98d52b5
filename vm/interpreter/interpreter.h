#pragma once

#include "runtime/frame.h"
#include "runtime/thread.h"

namespace insula::vm {

// A frame has room for this many operands beyond max_stack: a linked call's appendix, or a void method's result.
inline constexpr unsigned spare_operand_slots = 1;

// The Invoker of a method that has bytecode and no compiled code.
Slot interpret(Thread& self, Method& method, const Slot* arguments) noexcept;

// Runs `frame`, the thread's top one, from its pc and sp until it returns or throws; if an exception is pending, starts
// by throwing it there. Then unlocks `frame.locked`, if any, and pops the frame.
Slot resume(Thread& self, InterpretedFrame& frame) noexcept;

}  // namespace insula::vm
