// How a collection reaches the references that lie outside the heap and the arenas.
#pragma once

#include <cstdint>

#include "model/object.h"
#include "support/function_ref.h"

namespace insula::vm {

// A young collection needs only the roots that may point at young objects, and takes every arena for alive.
enum class Scope : std::uint8_t { young, full };

class RootVisitor {
 public:
  // `slot` may be null, and may be updated.
  virtual void visit(Ref& slot) = 0;
  // Code of this arena is running, or it is permanent.
  virtual void visit(Arena& arena) = 0;

 protected:
  ~RootVisitor() = default;
};

enum class Fate : std::uint8_t { dead, young, old };

// Tells what became of the object in a weak slot, which is not null, and updates the slot unless it is dead.
using WeakVisitor = FunctionRef<Fate(Ref& slot)>;

// A collection may make several passes; each visits a slot once.
class Roots {
 public:
  virtual void visit_strong(RootVisitor& visitor, Scope scope) = 0;

  // Drops the entries of weak tables whose objects are dead. Runs after references are processed.
  virtual void visit_weak(WeakVisitor visitor, Scope scope) = 0;

  // The weak slots that the program reads without the snapshot barrier, unless they go with an unmarked arena. A
  // concurrent marking keeps their objects, but calls those dead that it had not reached, so that the slots are
  // dropped.
  virtual void visit_weak_without_barrier(WeakVisitor /*visitor*/) {}

  // Marking is over, and unmarked arenas are about to be freed: forget whatever names them or their classes.
  virtual void forget_dead_arenas() = 0;

 protected:
  ~Roots() = default;
};

}  // namespace insula::vm
