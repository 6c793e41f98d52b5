// A marking beside the program, of the heap as it was at the beginning. The barrier (barrier.h) reports whatever the
// program unlinks meanwhile, and objects that are made or promoted meanwhile count as alive.
//
// Needs: no young objects when it begins, and no old object moved or freed until it ends.
#pragma once

#include <memory>
#include <optional>

#include "heap/cycle.h"
#include "heap/phases/marker.h"
#include "heap/phases/snapshot_log.h"

namespace insula::vm {

// It is made in a pause, and destroyed in one unless it has finished.
class ConcurrentMarking : Immovable {
 public:
  ConcurrentMarking(Cycle& cycle, Cut cut);
  ~ConcurrentMarking();

  Bitmap& marks() { return *bits_; }

  // Beside the program.
  bool has_run_dry() const { return has_run_dry_; }
  void step();

  // False if the barrier has led to more than a pause should do. Then there are further steps to take.
  bool catch_up(Cycle& cycle);
  // Clears references, unloads classes, forgets the dead objects and frees the regions that have no others.
  // Returns the bytes of the snapshot that were alive.
  std::size_t finish(Cycle& cycle);

 private:
  bool scan_some(std::ptrdiff_t slots);
  void keep_what_has_no_barrier(Roots& roots);
  std::size_t forget_dead_objects();

  HeapParts& heap_;
  std::unique_ptr<Bitmap> bits_;
  SnapshotMarks marks_;
  WorkStack stack_;
  Marker<SnapshotMarks> marker_;
  std::optional<SnapshotLog> log_;
  bool has_run_dry_ = false;
};

}  // namespace insula::vm
