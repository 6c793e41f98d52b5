// A thread's Java frames lie on its native stack, chained from Thread::top_frame towards the callers.
#pragma once

#include <cstdint>
#include <optional>

#include "heap/roots.h"
#include "model/class.h"
#include "support/function_ref.h"

namespace insula::vm {

struct Frame {
  enum class Type : std::uint8_t {
    interpreted,
    native,
    compiled,  // stands for a run of compiled frames, which the Compiler walks
  };

  Frame* caller;
  Method* method;  // null if compiled
  Type type;
};

//   locals                 locals + max_locals        sp
//   | arguments | locals   | operands                 | free
//
// The interpreter brings `pc` and `sp` up to date before anything that can reach a safepoint.
struct InterpretedFrame : Frame {
  Ref locked;  // what a synchronized method has locked
  const std::uint8_t* pc;
  Slot* locals;
  Slot* sp;

  Bci bci() const { return static_cast<Bci>(pc - method->code().bytes); }
  Slot* operands() const { return locals + method->code().max_locals; }
};

// One call in progress as Java code sees it, whatever runs it. An inlined method has its own.
struct Activation {
  Method& method;
  Bci bci;  // 0 if native
};

// `thread` is the calling thread, or the world is stopped. Goes from the newest call until `visit` returns false.
void walk_stack(Thread& thread, FunctionRef<bool(const Activation&)> visit);

// The references in the thread's frames, and the arenas of their methods.
void visit_stack_roots(Thread& thread, RootVisitor& visitor);

}  // namespace insula::vm
