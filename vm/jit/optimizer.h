// The way into the optimizing compiler.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "jit/compilation.h"
#include "jit/stubs.h"
#include "runtime/thread.h"

namespace insula::vm::jit {

struct OptimizationRequest {
  Method& method;
  // For on-stack replacement: a loop header at which the operand stack is empty. The code is then called with a Slot*
  // to the locals as its one argument, and reads them before its first safepoint. It does not check the stack on entry,
  // and neither locks nor unlocks for a synchronized method.
  std::optional<Bci> loop;
  const Stubs& stubs;
  bool may_speculate =
      true;            // false once the method has been deoptimized too often: trap only where there is no choice
  bool print = false;  // the graph and the code, on standard output
};

// Why a method stays in the lower tier.
struct Bailout {
  std::string reason;
};

// Runs on the compile thread, which is in the running state and has a HandleScope open until the result is installed.
// It runs no Java, loads and resolves nothing, and throws nothing.
//
// A pause waits for it while it is running, so it calls Thread::yield_to_pause between inlined methods and does its
// long passes in a SafeRegion. Across either, it holds objects in handles, and a class by a handle of its mirror. The
// caller holds the class of `request.method`.
std::variant<Compilation, Bailout> optimize(Thread& self, const OptimizationRequest& request);

}  // namespace insula::vm::jit
