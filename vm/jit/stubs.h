// The code that compiled methods share. It is generated once, at the start of the code cache.
#pragma once

#include <array>
#include <cstdint>

#include "model/members.h"

namespace insula::vm::jit {

// Calls into the VM, each of which is a safepoint. The caller pushes `second`, pushes `first`, calls, and pops the
// result. Every register survives (of an xmm register, the low 64 bits), and those that the safepoint lists are updated
// by a collection. The carry flag says that an exception is pending. Arguments that are not listed are ignored.
enum class RuntimeCall : std::uint8_t {
  poll,                // may throw what another thread has sent
  new_instance,        // (Class*) -> Ref
  new_array,           // (Class* of the array, length) -> Ref
  new_multi_array,     // (Class* of the array, int32* to a count and that many lengths) -> Ref
  lock,                // (Ref); never throws
  unlock,              // (Ref)
  register_finalizer,  // (Ref)
  // These always throw:
  raise_null_pointer,
  raise_division_by_zero,
  raise_array_index,  // (index, length)
  raise_array_store,  // (Ref of the value)
  raise_class_cast,   // (Ref, Class*)
};
inline constexpr std::size_t runtime_call_count = static_cast<std::size_t>(RuntimeCall::raise_class_cast) + 1;

struct Stubs {
  // --- With a Java call's registers ---

  // Runs this one call in the interpreter. A prologue jumps here, before it has pushed anything, if rsp is below
  // Thread::stack_limit: the interpreter then polls or overflows, and compiled code needs no safepoint at its entry.
  const void* interpret = nullptr;
  // Calls Method::invoker.
  const void* invoke = nullptr;
  // Called with an interface's method of Dispatch::itable in rbx and a receiver that is not null. Selects and calls.
  const void* call_interface = nullptr;

  // --- For optimized code ---

  // Called, with nothing pushed, at a safepoint that names a Trap. Never returns: the interpreter finishes the method.
  const void* trap = nullptr;
  std::array<const void*, runtime_call_count> runtime_calls{};

  const void* operator[](RuntimeCall call) const { return runtime_calls[static_cast<std::size_t>(call)]; }
};

}  // namespace insula::vm::jit
