#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>

#include "heap/heap.h"
#include "support/futex.h"

namespace insula::vm {

// One pause. If it took several collections to make room, it counts for the last collector that ran.
struct PastCollection {
  std::uint32_t serial;  // among all pauses, from 1
  CollectorTotals collector;
  bool is_full;
  std::string cause;
  Clock::time_point start;
  Clock::time_point end;
  std::vector<MemoryPool> before;
  std::vector<MemoryPool> after;
};

// The latest collections and the pools' peaks, for java.lang.management. Safe to use from several threads.
class CollectionLog : Immovable {
 public:
  // A reader that falls further behind misses some.
  static constexpr std::size_t capacity = 32;

  void record(std::string_view cause, Clock::time_point start, HeapStatistics before, HeapStatistics after);

  void add_time_to_safepoint(Clock::duration time) { ticks_to_safepoint_ += time.count(); }
  Clock::duration time_to_safepoint() const { return Clock::duration{ticks_to_safepoint_}; }

  std::optional<PastCollection> last_of(const std::string& collector);

  std::uint32_t last_serial() const { return last_serial_; }
  // Blocks, so it is for a safe region. Gives the oldest collection that is newer than `serial`.
  PastCollection await_next(std::uint32_t serial);

  // Both take the pool as it is now.
  MemoryUsage peak_of(const MemoryPool& pool);
  void reset_peak(const MemoryPool& pool);

 private:
  MemoryUsage& raise_peak(const MemoryPool& pool);

  std::mutex mutex_;
  std::atomic<std::uint32_t> last_serial_{};
  std::atomic<Clock::rep> ticks_to_safepoint_{};
  std::deque<PastCollection> recent_;
  std::map<std::string, PastCollection> last_by_collector_;
  std::map<std::string, MemoryUsage> peaks_;
};

}  // namespace insula::vm
