// How large eden is, who gets promoted, and when a full collection is due. Arithmetic only.
#pragma once

#include <array>
#include <cstddef>

#include "heap/heap.h"
#include "heap/spaces.h"

namespace insula::vm {

// Bytes in the survivor regions, by age.
using AgeTable = std::array<std::size_t, Mark::max_age + 1>;

struct Tenuring {
  unsigned threshold;             // an object of this age is promoted
  std::size_t survivor_capacity;  // and so is whatever does not fit in here
};

class Sizing {
 public:
  // Throws std::runtime_error if the options contradict each other.
  explicit Sizing(const HeapOptions& options);

  std::size_t eden_capacity(const Occupancy& kept) const;
  std::size_t largest_eden() const { return largest_eden_; }
  Tenuring tenuring() const { return {tenuring_threshold_, eden_ / options_.survivor_ratio}; }
  bool is_full_collection_due(const Occupancy& kept) const { return kept.old > old_limit_; }

  // Whether so little is left after a full collection that going on would mean little but collecting.
  bool is_exhausted(const Occupancy& kept, std::size_t wanted) const;

  // How much free memory stays resident.
  std::size_t spare_after_young() const;
  std::size_t spare_after_full(const Occupancy& kept, bool was_needed) const;

  // `time_share` is the pause's part of the time since the collection before.
  void adapt_eden(double time_share);
  void adapt_tenuring(const AgeTable& survivors);
  // A full collection is needed if the heap itself ran into a limit, rather than somebody asking for it.
  void adapt_to_full(const Occupancy& kept, bool was_needed);

 private:
  std::size_t eden_of(std::size_t young_size) const;
  void set_old_limit(std::size_t live);

  const HeapOptions options_;
  std::size_t largest_young_;
  std::size_t largest_eden_;
  std::size_t smallest_eden_;
  std::size_t eden_;
  std::size_t old_limit_ = 0;
  unsigned tenuring_threshold_;
  double time_share_ = 0;  // a decaying average
};

}  // namespace insula::vm
