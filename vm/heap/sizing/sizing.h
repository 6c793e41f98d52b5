// How large eden is, who gets promoted, and when the old generation is collected. Arithmetic only.
#pragma once

#include <array>
#include <cstddef>

#include "heap/collectors/marking_requests.h"
#include "heap/heap.h"
#include "heap/memory/spaces.h"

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

  // What -Xmx leaves.
  std::size_t room(const Occupancy& kept) const;
  std::size_t eden_capacity(const Occupancy& kept) const;
  std::size_t largest_eden() const { return largest_eden_; }
  Tenuring tenuring() const { return {tenuring_threshold_, eden() / options_.survivor_ratio}; }
  // The most that a pause may copy while the originals still exist.
  std::size_t copy_allowance(const Occupancy& kept, std::size_t eden) const;

  // By a full collection, or by a marking if the collector is a concurrent one.
  bool is_old_collection_due(const Occupancy& kept) const { return old_size(kept) > old_limit_; }
  // How many bytes of gaps g1 leaves alone.
  std::size_t tolerated_waste(std::size_t live, Shrinking shrinking) const;

  // Whether so little is left after a full collection that going on would mean little but collecting.
  bool is_exhausted(const Occupancy& kept, std::size_t wanted) const;

  // How much free memory stays resident.
  std::size_t spare(const Occupancy& kept, Shrinking shrinking) const;

  // `time_share` is a pause's part of the time since the collection of the same kind before it.
  void adapt_eden(double time_share);
  void adapt_old_growth(double time_share);
  // To what the pause goal allows.
  void limit_eden(std::size_t limit);
  void shrink_eden(Shrinking shrinking);
  void adapt_tenuring(const AgeTable& survivors);
  void note_growth_during_marking(const Occupancy& from, const Occupancy& to);
  // With what a marking or a full collection has found.
  void adapt_to_live(std::size_t live);

 private:
  std::size_t eden() const { return std::min(eden_, eden_limit_); }
  std::size_t eden_of(std::size_t young_size) const;
  std::size_t old_size(const Occupancy& kept) const;
  double tolerated_time_share() const;
  std::size_t compaction_limit(std::size_t live, std::size_t grown) const;
  std::size_t marking_limit(std::size_t live, std::size_t grown) const;

  const HeapOptions options_;
  std::size_t largest_young_;
  std::size_t largest_eden_;
  std::size_t smallest_eden_;
  std::size_t eden_;  // for throughput
  std::size_t eden_limit_ = SIZE_MAX;
  std::size_t old_limit_ = 0;
  std::size_t old_growth_ = 1;  // between its collections, as a multiple of what is alive
  std::size_t growth_during_marking_ = 0;
  unsigned tenuring_threshold_;
  double time_share_ = 0;  // a decaying average
};

}  // namespace insula::vm
