// The C++ functions that stubs call. `stub` is the stub's own frame, so it leads to the compiled caller.
#pragma once

#include "jit/frames.h"

namespace insula::vm::jit {

// A compiled caller's call, with its arguments side by side.
using CallExit = Slot (*)(Thread& self, Method& method, const Slot* arguments, FrameLink& stub) noexcept;
Slot exit_to_invoker(Thread& self, Method& method, const Slot* arguments, FrameLink& stub) noexcept;
Slot exit_to_interpreter(Thread& self, Method& method, const Slot* arguments, FrameLink& stub) noexcept;
// Also chooses the method's entry from now on.
Slot exit_for_first_call(Thread& self, Method& method, const Slot* arguments, FrameLink& stub) noexcept;
// For an interface's method that the receiver's table does not yet, or will never, have.
Slot exit_to_select(Thread& self, Method& method, const Slot* arguments, FrameLink& stub) noexcept;

// Exits that keep every register.
using RegisterExit = void (*)(Thread& self, FrameLink& stub, SavedRegisters& registers) noexcept;
RegisterExit exit_for(RuntimeCall call);
// These two run the rest of the calling method, and make the stub return to Stubs::leave_frame with its result.
void exit_at_trap(Thread& self, FrameLink& stub, SavedRegisters& registers) noexcept;
void exit_from_invalid_code(Thread& self, FrameLink& stub, SavedRegisters& registers) noexcept;

// Makes the stub return to where the baseline code goes on, with the result in rax.
Slot exit_to_slow_path(Thread& self, FrameLink& stub) noexcept;

}  // namespace insula::vm::jit
