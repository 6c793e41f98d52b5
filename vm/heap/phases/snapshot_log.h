// The far side of the snapshot barrier: objects that the program's threads have marked, and that are yet to be scanned.
#pragma once

#include "heap/memory/regions.h"

namespace insula::vm {

// The barrier is on while this exists. It is made and destroyed in a stopped world.
class SnapshotLog : Immovable {
 public:
  SnapshotLog(const Regions& regions, Bitmap& marks);
  ~SnapshotLog();

  // The next entry, or null. For one reader; only in a stopped world does null mean that there is no more.
  Ref take();

 private:
  Reservation entries_;  // an object is marked once, so there is room for all
  std::size_t taken_ = 0;
};

}  // namespace insula::vm
