// Slides each tenant's marked objects towards the start of that tenant's regions, in their order. All become old.
//
// A new address follows from the live map alone, so one pass over the heap both updates and moves the objects. The
// objects that start in one block of the map stay together, and such a group never straddles two regions.
#pragma once

#include <unordered_map>
#include <vector>

#include "heap/cycle.h"
#include "heap/live_map.h"

namespace insula::vm {

class Compactor final : RootVisitor {
 public:
  Compactor(Cycle& cycle, LiveMap& live) : cycle_(cycle), regions_(cycle.regions), live_(live) {}

  // Frees the regions in which nothing is marked, and gives every object its new address.
  void plan();
  void move_objects();
  void update_roots();
  void free_emptied();

 private:
  struct Source {
    Region* region;
    std::byte* new_top;
  };

  void visit(Ref& slot) override;
  void visit(Arena&) override {}

  std::size_t live_bytes(const Region& region) const;
  void plan_slide(std::vector<Source>& sources);
  void process(const Region& region, bool moves);
  Ref forward(Ref ref) const;

  Cycle& cycle_;
  Regions& regions_;
  LiveMap& live_;
  std::vector<Region*> staying_;
  std::unordered_map<Space*, std::vector<Source>> moving_;  // in address order
};

}  // namespace insula::vm
