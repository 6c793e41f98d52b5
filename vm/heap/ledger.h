// What the heap tells of itself: its statistics, and the lines of -verbose:gc.
#pragma once

#include <chrono>
#include <mutex>
#include <string>

#include "heap/cycle.h"

namespace insula::vm {

struct CollectionReport {
  Scope scope = Scope::young;
  std::chrono::nanoseconds pause{};
  Occupancy before;
  Occupancy after;
  std::size_t eden_capacity = 0;  // until the next collection
};

std::string describe_collection(std::uint64_t number, const Cycle& cycle, const CollectionReport& report);

// Its lock is held only to copy numbers, so a reader never waits for a collection.
class Ledger {
 public:
  Ledger(const HeapOptions& options, std::size_t first_eden, std::size_t largest_eden);

  void record(const CollectionReport& report);
  HeapStatistics statistics(const Regions& regions, const Spaces& spaces) const;

 private:
  const HeapOptions options_;
  const std::size_t first_eden_;
  const std::size_t largest_eden_;
  mutable std::mutex mutex_;
  CollectionReport last_;
  std::size_t old_after_full_ = 0;
  std::uint64_t survived_bytes_ = 0;
  std::uint64_t promoted_bytes_ = 0;
  CollectorTotals young_{"Copy"};
  CollectorTotals full_{"MarkSweepCompact"};
};

}  // namespace insula::vm
