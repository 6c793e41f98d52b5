// Slides each tenant's marked objects towards the start of that tenant's regions, in their order. All become old.
//
// A new address follows from the live map alone, so one pass over the heap both updates and moves the objects. The
// objects that start in one block of the map stay together, and such a group never straddles two regions. Several
// workers divide the regions into chains, each of which slides into itself.
#pragma once

#include <vector>

#include "heap/cycle.h"
#include "heap/phases/live_map.h"

namespace insula::vm {

class Compactor final : RootVisitor {
 public:
  Compactor(Cycle& cycle, LiveMap& live) : cycle_(cycle), regions_(cycle.heap.regions), live_(live) {}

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

  // One tenant's, in address order.
  using Chain = std::vector<Source>;

  void visit(Ref& slot) override;
  void visit(Arena&) override {}

  std::size_t live_bytes(const Region& region) const;
  void measure(std::span<Region* const> regions);
  void plan_slide(Chain& sources);
  void process(const Region& region, bool moves);
  Ref forward(Ref ref) const;

  Cycle& cycle_;
  Regions& regions_;
  LiveMap& live_;
  std::vector<Region*> staying_;
  std::vector<Chain> chains_;
};

}  // namespace insula::vm
