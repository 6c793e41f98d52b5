// Hand-written bodies for hot methods of the JDK: array copy and fill, string operations, checksums, digests, ciphers.
//
// A routine is a C function of the call's argument registers that reaches no safepoint. The method's entry runs it, so
// any call gets it; the optimizer only has to keep from inlining the bytecode, and may call the function itself.
#pragma once

#include <cstdint>

#include "model/members.h"

namespace insula::vm::jit {

// In rax and rdx.
struct RoutineResult {
  Slot value;
  std::uint64_t declined;  // not zero if it has done nothing, and the method itself must run: to throw, as a rule
};

struct Routine {
  const void* function = nullptr;  // of at most six slots, giving a RoutineResult
  bool may_decline = false;
  bool writes_memory = false;  // only ever the elements of arrays
};

// Null for most methods.
const Routine* routine_for(const Method& method);

}  // namespace insula::vm::jit
