// Copies the live objects out of a set of regions, depth first, each into a region of its own tenant.
//
// Needs: a dirty card for every slot of an old region that points into the set. Keeps that true for the survivors.
// A region that cannot move keeps its live objects in place and becomes old; their start bits serve as their marks.
#pragma once

#include <array>
#include <vector>

#include "heap/cycle.h"
#include "heap/sizing.h"

namespace insula::vm {

class Evacuator final : public Trace, RootVisitor {
 public:
  Evacuator(Cycle& cycle, const Tenuring& tenuring);

  void condemn(Region& region);
  void copy_from_roots();
  void copy_from_dirty_cards();
  void free_condemned();

  Fate fate_of(Ref& slot) override;
  void revive(Ref& slot) override;

  const AgeTable& survivors_by_age() const { return ages_; }

 private:
  void visit(Ref& slot) override;
  void visit(Arena&) override {}

  // These take the top of the stack, so that `drain` can keep it in a register.
  Ref evacuate(Ref ref, Ref**& top);
  Ref copy(Object* object, Mark mark, Ref**& top);
  void push_slots(Object* object, Object* original, const Shape& shape, Ref**& top);

  void keep_in_place(Ref ref);
  void push_referent(Object* reference);
  void push_card_slot(Ref& slot);
  void remember_if_old_to_young(Ref& slot) const;
  void drain();
  void refill(Destination& destination, Space& space, Role role);

  Cycle& cycle_;
  Regions& regions_;
  Ref** const bottom_;  // of a stack of heap slots that point into the condemned regions
  Ref** top_;
  const unsigned tenuring_threshold_;
  std::size_t survivor_room_;
  AgeTable ages_{};
  std::vector<Region*> condemned_;
};

}  // namespace insula::vm
