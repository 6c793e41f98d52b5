#include "heap/ledger.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

namespace insula::vm {
namespace {

MemoryUsage usage_of(std::size_t init, std::size_t used, std::size_t committed, std::size_t max) {
  // java.lang.management.MemoryUsage insists on used <= committed <= max.
  max = std::max(max, used);
  return {static_cast<std::int64_t>(init), static_cast<std::int64_t>(used),
          static_cast<std::int64_t>(std::clamp(committed, used, max)), static_cast<std::int64_t>(max)};
}

double in_milliseconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double, std::milli>{time}.count();
}

// HotSpot's, which dashboards know. Its collectors of the same kinds count a remark pause as a full collection, or not
// at all.
struct CollectorNames {
  const char* young;
  const char* remark;
  const char* full;
  const char* eden;
  const char* survivor;
  const char* old;
};

const CollectorNames& names_of(CollectorKind collector) {
  static constexpr CollectorNames names[] = {
      {"Copy", "", "MarkSweepCompact", "Eden Space", "Survivor Space", "Tenured Gen"},
      {"PS Scavenge", "", "PS MarkSweep", "PS Eden Space", "PS Survivor Space", "PS Old Gen"},
      {"ParNew", "CMS Remark", "ConcurrentMarkSweep", "Par Eden Space", "Par Survivor Space", "CMS Old Gen"},
      {"G1 Young Generation", "G1 Concurrent GC", "G1 Old Generation", "G1 Eden Space", "G1 Survivor Space",
       "G1 Old Gen"},
  };
  return names[static_cast<int>(collector)];
}

std::string_view name_of(Pause pause) {
  constexpr std::string_view names[] = {"Young", "Mixed", "Initial Mark", "Remark", "Full"};
  return names[static_cast<int>(pause)];
}

void print_log_line(const std::string& line) {
  std::printf("[gc] %s\n", line.c_str());
  std::fflush(stdout);
}

}  // namespace

Ledger::Ledger(const HeapParts& heap)
    : heap_(heap),
      first_eden_(heap.sizing.eden_capacity({})),
      last_{.eden_capacity = first_eden_},
      young_{names_of(heap.options.collector).young},
      remark_{names_of(heap.options.collector).remark},
      full_{names_of(heap.options.collector).full} {}

void Ledger::record(const Cycle& cycle, const CollectionReport& report) {
  if (cycle.pause == Pause::remark || cycle.pause == Pause::full) end_concurrent_phase();
  if (heap_.options.verbose) print(cycle, report);
  const std::lock_guard lock{mutex_};
  last_ = report;
  CollectorTotals& totals = cycle.pause == Pause::full ? full_ : cycle.pause == Pause::remark ? remark_ : young_;
  ++totals.collections;
  totals.time += report.pause;
  if (&totals == &young_) {
    survived_bytes_ += report.after.survivor;
    promoted_bytes_ += cycle.copying.promoted_bytes;
  } else {
    promoted_bytes_ += report.after.old - std::min(report.after.old, report.before.old);
    old_after_marking_ = report.after.old;
  }
}

void Ledger::record_concurrent_step(std::string_view phase, std::chrono::nanoseconds time) {
  if (phase != concurrent_phase_) end_concurrent_phase();
  concurrent_phase_ = phase;
  concurrent_phase_time_ += time;
  const std::lock_guard lock{mutex_};
  concurrent_time_ += time;
}

void Ledger::end_concurrent_phase() {
  if (heap_.options.verbose && !concurrent_phase_.empty()) {
    print_log_line(fmt::format("Concurrent {} {:.3f}ms", concurrent_phase_, in_milliseconds(concurrent_phase_time_)));
  }
  concurrent_phase_ = {};
  concurrent_phase_time_ = {};
}

void Ledger::print(const Cycle& cycle, const CollectionReport& report) const {
  std::string line = fmt::format(
      "GC({}) Pause {} ({}){} {}K->{}K({}K) {:.3f}ms; survivors {}K, old {}K, gaps {}K, next eden {}K;",
      heap_.pauses.load(), name_of(cycle.pause), cycle.order.cause, cycle.has_stranded ? " (Evacuation Failure)" : "",
      report.before.total() / KiB, report.after.total() / KiB, heap_.regions.committed_bytes() / KiB,
      in_milliseconds(report.pause), report.after.survivor / KiB, report.after.old / KiB, report.after.waste / KiB,
      report.eden_capacity / KiB);
  for (const Cycle::Phase& phase : cycle.phases) {
    line += fmt::format(" {} {:.3f},", phase.name, in_milliseconds(phase.time));
  }
  line.pop_back();
  print_log_line(line);
}

// Eden counts as committed up to its capacity, and the heap up to -Xms, as programs that size themselves expect.
HeapStatistics Ledger::statistics() const {
  const HeapOptions& options = heap_.options;
  const CollectorNames& names = names_of(options.collector);
  const std::size_t largest_eden = heap_.sizing.largest_eden();
  const std::lock_guard lock{mutex_};
  const std::size_t maximum = options.maximum_size;
  const std::size_t survivor = last_.after.survivor;
  const std::size_t old = last_.after.old;
  const std::size_t eden = std::min(heap_.spaces.eden_bytes(), maximum - std::min(maximum, survivor + old));
  const std::size_t young_committed = std::max(eden, last_.eden_capacity) + survivor;
  const std::size_t initial = std::max(options.initial_size, first_eden_);
  const std::size_t committed =
      std::min(std::max({initial, heap_.regions.committed_bytes(), young_committed + old}), maximum);

  const auto pool = [](const char* name, std::size_t init, std::size_t used, std::size_t committed, std::size_t max,
                       std::size_t collected, std::uint64_t allocated) {
    return MemoryPool{name, true, usage_of(init, used, committed, max), usage_of(init, collected, committed, max),
                      allocated};
  };
  return {
      usage_of(initial, eden + survivor + old, committed, maximum),
      {
          pool(names.eden, first_eden_, eden, last_.eden_capacity, largest_eden, 0, heap_.spaces.allocated_bytes()),
          pool(names.survivor, 0, survivor, survivor, largest_eden / options.survivor_ratio, survivor, survived_bytes_),
          pool(names.old, initial - first_eden_, old, committed - std::min(committed, young_committed), maximum,
               old_after_marking_, promoted_bytes_),
      },
      remark_.name.empty() ? std::vector{young_, full_} : std::vector{young_, remark_, full_},
      promoted_bytes_,
      concurrent_time_,
  };
}

}  // namespace insula::vm
