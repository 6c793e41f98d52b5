// What the heap tells of itself: its statistics, and the lines of -verbose:gc.
#pragma once

#include <array>
#include <chrono>
#include <mutex>
#include <string>

#include "heap/cycle.h"

namespace insula::vm {

struct CollectionReport {
  std::chrono::nanoseconds pause{};
  Occupancy before;
  Occupancy after;
  std::size_t eden_capacity = 0;  // until the next collection
};

// Its lock is held only to copy numbers, so a reader never waits for a collection.
class Ledger {
 public:
  explicit Ledger(const HeapParts& heap);

  void record(const Cycle& cycle, const CollectionReport& report);
  // The steps of one phase make one line, when the next phase or `end_concurrent_phase` comes.
  void record_concurrent_step(std::string_view phase, std::chrono::nanoseconds time);
  void end_concurrent_phase();

  HeapStatistics statistics() const;

 private:
  void print(const Cycle& cycle, const CollectionReport& report) const;

  const HeapParts& heap_;
  const std::size_t first_eden_;
  std::string_view concurrent_phase_;
  std::chrono::nanoseconds concurrent_phase_time_{};

  mutable std::mutex mutex_;  // guards the rest
  CollectionReport last_;
  std::size_t old_after_marking_ = 0;
  std::uint64_t survived_bytes_ = 0;
  std::uint64_t promoted_bytes_ = 0;
  std::chrono::nanoseconds concurrent_time_{};
  CollectorTotals young_;
  CollectorTotals remark_;
  CollectorTotals full_;
};

}  // namespace insula::vm
