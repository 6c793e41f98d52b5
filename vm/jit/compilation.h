// What the optimizing compiler hands over: position-independent bytes, and all that the VM must know about them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "jit/profile.h"
#include "runtime/handle.h"

namespace insula::vm::jit {

// A position in a method's machine code.
enum class CodeOffset : std::uint32_t {};

// Four bytes of the code that are filled in when it is installed.
struct Relocation {
  enum class Type : std::uint8_t {
    stub,      // the distance from their end to the address `value`, which lies in the code cache
    internal,  // the address of the code offset `value`
    object,    // the Ref of Compilation::objects[value]; collections keep it up to date
  };

  CodeOffset at;
  Type type;
  std::uint32_t value;
};

// Where a slot of an interpreter frame, or a field of a virtual object, gets its value.
struct Location {
  enum class Type : std::uint8_t {
    dead,            // also the second slot of a long or a double
    frame,           // `value` is the offset from rbp
    gpr,             // `value` is the register's number; not at a Java call
    xmm,             // the same
    constant,        // `value` is the bits of a primitive, or 0 for null
    object,          // `value` indexes Compilation::objects
    virtual_object,  // `value` indexes FrameState::virtual_objects
  };

  Type type = Type::dead;
  bool is_reference = false;  // matters for `frame` and `gpr`
  std::int64_t value = 0;
};

// An object that escape analysis has taken apart. Virtual objects may refer to each other, in cycles too.
struct VirtualObject {
  struct Entry {
    std::uint32_t offset;  // in the object
    Kind kind;
    Location value;
  };

  Class* klass = nullptr;
  std::int32_t length = 0;     // of an array
  std::vector<Entry> entries;  // the rest is zero
};

struct HeldLock {
  Location object;
  bool is_elided = false;  // deoptimization takes it
  bool is_method_lock = false;
};

// One activation: the compiled method, or one inlined into it.
struct InlinedScope {
  Method* method = nullptr;
  Bci bci{};
  // max_locals locals, then the operands. A scope that is in a call has popped the call's arguments.
  std::vector<Location> slots;
  // Those that this code has taken or elided, oldest first; so not those held at an on-stack replacement.
  std::vector<HeldLock> locks;
};

struct FrameState {
  std::vector<InlinedScope> scopes;  // outermost first; all but the last are in a call
  std::vector<VirtualObject> virtual_objects;
};

// The return address of a Java call, a RuntimeCall or a trap. The code may be deoptimized at any of them. If an
// exception is then pending, the interpreter throws it at the innermost scope's bci; if not, it goes on by `resume`.
struct Safepoint {
  enum class Resume : std::uint8_t {
    // Run the instruction at bci. A RuntimeCall's result is dropped, so an allocation describes the state before it;
    // `lock`, `unlock` and `register_finalizer` describe the state after.
    at_instruction,
    // A Java call: push its result, if the instruction has one, and run the next instruction.
    after_call,
  };

  CodeOffset return_address{};
  Resume resume = Resume::at_instruction;
  Trap trap = Trap::none;
  std::uint32_t state = 0;  // indexes Compilation::states
  // Every place that holds a live Ref, each once, including those that only the state names. There are no derived
  // pointers at a safepoint. A trap may leave both empty.
  std::uint16_t reference_registers = 0;      // a bit for each Gpr; none at a Java call
  std::vector<std::int32_t> reference_slots;  // offsets from rbp
};

// Something that the code takes for granted. It is checked when the code is installed, and the code is discarded, with
// its frames deoptimized, before it stops being true.
struct Dependency {
  enum class Type : std::uint8_t {
    not_overridden,    // !method->is_overridden
    sole_concrete,     // sole_concrete_subtype(*klass) == subtype
    call_site_target,  // the CallSite objects[call_site] has the target objects[target]
  };

  Type type;
  Method* method = nullptr;
  Class* klass = nullptr;
  Class* subtype = nullptr;
  std::uint32_t call_site = 0;
  std::uint32_t target = 0;
};

struct Compilation {
  std::vector<std::uint8_t> code;  // entered at its first byte, which is aligned to 32
  std::vector<Relocation> relocations;
  std::vector<Safepoint> safepoints;  // in any order
  std::vector<FrameState> states;
  std::vector<Dependency> dependencies;
  // The code holds these two weakly, and is discarded when one dies.
  std::vector<Handle> objects;
  std::vector<Class*> classes;  // every class whose id, methods or fields it names, in any order, repeats allowed
};

// The only class so far that is a subtype of `klass`, or `klass` itself, and can have instances. Null if there are none
// or several, and for arrays and their supertypes. The verifier does not vouch for interface types.
Class* sole_concrete_subtype(const Class& klass);

}  // namespace insula::vm::jit
