// When a heap that nobody is using should collect, to give memory back. Arithmetic only.
#pragma once

#include <chrono>
#include <utility>

#include "heap/heap.h"

namespace insula::vm {

class Idleness {
 public:
  // Once in each Heap::idle_period, with all that has ever been allocated, and what is committed now.
  bool should_shrink(std::uint64_t allocated, std::size_t committed) {
    const bool is_idle = allocated < std::exchange(allocated_at_check_, allocated) + most_idle_allocation;
    const bool has_been_used = allocated >= allocated_at_shrinking_ + least_use;
    const bool is_overdue = ++checks_since_shrinking_ >= checks_between_repeats && committed >= least_to_repeat;
    if (!is_idle || !(has_been_used || is_overdue)) return false;
    allocated_at_shrinking_ = allocated;
    checks_since_shrinking_ = 0;
    return true;
  }

 private:
  // Leaves room for health checks and timers.
  static constexpr std::size_t most_idle_allocation = 1 * MiB;
  static constexpr std::size_t least_use = 8 * MiB;
  // A program can drop much without allocating anything, so a large heap is looked at again now and then.
  static constexpr unsigned checks_between_repeats = std::chrono::minutes{10} / Heap::idle_period;
  static constexpr std::size_t least_to_repeat = 64 * MiB;

  std::uint64_t allocated_at_check_ = 0;
  std::uint64_t allocated_at_shrinking_ = 0;
  unsigned checks_since_shrinking_ = 0;
};

}  // namespace insula::vm
