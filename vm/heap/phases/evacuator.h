// Copies the live objects out of the young regions and some old ones, each into a region of its own tenant.
//
// Needs: a dirty card for every slot of an old region that points into the set. Keeps that true for the survivors.
// A region that cannot move keeps its live objects in place and becomes old; their start bits serve as their marks.
// So does a region with an object for whose copy there was no room: that is all there is to a failed evacuation.
#pragma once

#include <deque>
#include <vector>

#include "heap/phases/copier.h"

namespace insula::vm {

// Its members are called in this order.
class Evacuator {
 public:
  Evacuator(Cycle& cycle, const EvacuationPlan& plan);

  void condemn();
  void copy_from_roots();
  // From the dirty cards, and from what the roots have led to.
  void copy_the_rest();
  void process_references();
  void sweep_weak_tables();
  void free_condemned();

  AgeTable survivors_by_age();

 private:
  void condemn(Region& region);
  void keep_stranded();
  void settle(Region& region);
  void count_work();

  Cycle& cycle_;
  Regions& regions_;
  const EvacuationPlan& plan_;
  const Scope root_scope_;
  Evacuation evacuation_;
  std::deque<Copier> copiers_;
  std::vector<Region*> condemned_;
  std::vector<SlotRange> old_ranges_;
};

}  // namespace insula::vm
