// Marks every object and arena that the roots reach. An object reaches the arena of its class, a mirror or a loader
// also the arena that it stands for, and an arena the objects that it keeps.
#pragma once

#include "heap/cycle.h"
#include "heap/live_map.h"

namespace insula::vm {

class Marker final : public Trace, RootVisitor {
 public:
  Marker(Cycle& cycle, LiveMap& live);

  void mark_from_roots();

  Fate fate_of(Ref& slot) override;
  void revive(Ref& slot) override;

 private:
  void visit(Ref& slot) override;
  void visit(Arena& arena) override;

  // These take the top of the stack, so that `drain` can keep it in a register.
  void mark(Ref ref, Ref*& top);
  void scan(Ref ref, Ref*& top);

  void scan_special(Object* object);
  void drain();

  Cycle& cycle_;
  LiveMap& live_;
  Ref* const bottom_;  // of a stack of marked objects that are still to be scanned
  Ref* top_;
};

}  // namespace insula::vm
