#include "heap/ledger.h"

#include <fmt/core.h>

#include <algorithm>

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

}  // namespace

std::string describe_collection(std::uint64_t number, const Cycle& cycle, const CollectionReport& report) {
  std::string line =
      fmt::format("[gc] GC({}) Pause {} ({}) {}K->{}K({}K) {:.3f}ms; survivors {}K, old {}K, next eden {}K;", number,
                  report.scope == Scope::young ? "Young" : "Full", cycle.request.cause, report.before.total() / KiB,
                  report.after.total() / KiB, cycle.regions.committed_bytes() / KiB, in_milliseconds(report.pause),
                  report.after.survivor / KiB, report.after.old / KiB, report.eden_capacity / KiB);
  for (const Cycle::Phase& phase : cycle.phases) {
    line += fmt::format(" {} {:.3f},", phase.name, in_milliseconds(phase.time));
  }
  line.back() = '\n';
  return line;
}

Ledger::Ledger(const HeapOptions& options, std::size_t first_eden, std::size_t largest_eden)
    : options_(options), first_eden_(first_eden), largest_eden_(largest_eden), last_{.eden_capacity = first_eden} {}

void Ledger::record(const CollectionReport& report) {
  const std::lock_guard lock{mutex_};
  last_ = report;
  CollectorTotals& totals = report.scope == Scope::young ? young_ : full_;
  ++totals.collections;
  totals.time += report.pause;
  survived_bytes_ += report.after.survivor;
  promoted_bytes_ += report.after.old - std::min(report.after.old, report.before.old);
  if (report.scope == Scope::full) old_after_full_ = report.after.old;
}

// Eden counts as committed up to its capacity, and the heap up to -Xms, as programs that size themselves expect.
HeapStatistics Ledger::statistics(const Regions& regions, const Spaces& spaces) const {
  const std::lock_guard lock{mutex_};
  const std::size_t maximum = options_.maximum_size;
  const std::size_t survivor = last_.after.survivor;
  const std::size_t old = last_.after.old;
  const std::size_t eden = std::min(spaces.eden_bytes(), maximum - survivor - old);
  const std::size_t young_committed = std::max(eden, last_.eden_capacity) + survivor;
  const std::size_t initial = std::max(options_.initial_size, first_eden_);
  const std::size_t committed =
      std::min(std::max({initial, regions.committed_bytes(), young_committed + old}), maximum);

  const auto pool = [](const char* name, std::size_t init, std::size_t used, std::size_t committed, std::size_t max,
                       std::size_t collected, std::uint64_t allocated) {
    return MemoryPool{name, true, usage_of(init, used, committed, max), usage_of(init, collected, committed, max),
                      allocated};
  };
  return {
      usage_of(initial, eden + survivor + old, committed, maximum),
      {
          pool("Eden Space", first_eden_, eden, last_.eden_capacity, largest_eden_, 0, spaces.allocated_bytes()),
          pool("Survivor Space", 0, survivor, survivor, largest_eden_ / options_.survivor_ratio, survivor,
               survived_bytes_),
          pool("Tenured Gen", initial - first_eden_, old, committed - young_committed, maximum, old_after_full_,
               promoted_bytes_),
      },
      {young_, full_},
  };
}

}  // namespace insula::vm
