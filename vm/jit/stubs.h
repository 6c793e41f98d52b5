// The code that compiled methods share. It is generated once, at the start of the code cache.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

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
  lock,                // (Ref); throws only to stop a tenant
  unlock,              // (Ref)
  register_finalizer,  // (Ref)
  scoped_statics,      // (Field*) -> Ref
  // These always throw:
  raise_null_pointer,
  raise_division_by_zero,
  raise_array_index,  // (index, length)
  raise_array_store,  // (Ref of the value)
  raise_class_cast,   // (Ref, Class*)
};
inline constexpr std::size_t runtime_call_count = static_cast<std::size_t>(RuntimeCall::raise_class_cast) + 1;

// Whether a field of this name may be one that the collector clears (heap/barrier.h). Baseline code knows no more of a
// field than its name.
constexpr bool may_be_weak(std::string_view field_name) {
  return field_name == "referent" || field_name == "asTypeCache";
}

enum class CastOutcome : std::int8_t { unresolved = -1, not_instance = 0, instance = 1, null = 2 };

struct LoopEntry {
  const Slot* locals;
  const void* target;
  std::uint64_t frame_size;
  std::uint64_t slot_count;  // locals and operands
  std::int64_t locals_offset;
  Slot locked;
};

struct Stubs {
  // --- With a Java call's registers ---

  // Runs this one call in the interpreter. A prologue jumps here, before it has pushed anything, if rsp is below
  // Thread::stack_limit: the interpreter then polls or overflows, and compiled code needs no safepoint at its entry.
  const void* interpret = nullptr;
  // Calls Method::invoker.
  const void* invoke = nullptr;
  // Called with an interface's method of Dispatch::itable in rbx and a receiver that is not null. Selects and calls.
  const void* call_interface = nullptr;
  // What Method::entry starts as.
  const void* first_call = nullptr;

  // --- For C++ ---

  // Calls `code` as a compiled caller would.
  Slot (*enter)(Thread& self, Method& method, const Slot* arguments, std::size_t slots,
                const void* code) noexcept = nullptr;
  // The Invoker of a compiled method: enters its Method::entry.
  Invoker invoker = nullptr;
  const void* return_from_enter = nullptr;
  // Jumped to: returns from the compiled frame with rax, or with the pending exception.
  const std::uint8_t* leave_frame = nullptr;

  // The snapshot barrier's slow path. Takes a Ref in edi, keeps every register, and is no safepoint.
  const void* shade = nullptr;

  // --- For baseline code ---

  const void* slow_path = nullptr;
  // The next three take a site in r10 and a Ref in rdi, count its class, and keep rax and rdi.
  // Gives the callee in rbx, or sets the zero flag if it takes the slow path to tell.
  const void* select_at_site = nullptr;
  // Give a CastOutcome in edx. The second takes the array's component class in rsi.
  const void* cast_at_site = nullptr;
  const void* store_at_site = nullptr;
  // Entered with a LoopEntry as its arguments: builds a baseline frame, and jumps to a loop header.
  const void* enter_baseline_loop = nullptr;

  // --- For optimized code ---

  // Take a mark word in eax, keep every other register, and set the zero flag if they could do it without waiting or
  // waking. An object that is both hashed and locked has a monitor even if only one thread uses it.
  const void* enter_monitor = nullptr;
  const void* exit_monitor = nullptr;
  // Called, with nothing pushed, at a safepoint that names a Trap. Never returns: the interpreter finishes the method.
  const void* trap = nullptr;
  // What every safepoint of invalid code is overwritten to call.
  const void* deoptimize = nullptr;
  std::array<const void*, runtime_call_count> runtime_calls{};

  const void* operator[](RuntimeCall call) const { return runtime_calls[static_cast<std::size_t>(call)]; }
};

}  // namespace insula::vm::jit
