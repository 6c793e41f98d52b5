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
  const void* function = nullptr;  // of at most six slots, giving a RoutineResult if it has anything to say
  bool may_decline = false;
  bool writes_memory = false;  // the elements of arrays
  bool writes_fields = false;  // of numbers
};

// Null for most methods.
const Routine* routine_for(const Method& method);

// System.arraycopy between two primitive arrays of that class, for arguments that are known to be right.
const Routine& unchecked_copy_routine(const Class& array_class);

// For Base64's encodeBlock or decodeBlock, of their first six parameters. Null if the processor is not up to it.
const Routine* base64_routine(std::string_view name);

}  // namespace insula::vm::jit
