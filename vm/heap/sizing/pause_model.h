// What a copying pause will cost, learned from those before. Arithmetic only.
//
//   pause = fixed part + (eden's bytes * work for each + work in old regions) * cost of work
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>

#include "heap/heap.h"

namespace insula::vm {

// Work is counted in bytes to copy. A card, with its cache misses, takes as long as this many.
inline constexpr std::size_t work_per_card = 256;

// What one pause has done.
struct CopyingWork {
  std::chrono::nanoseconds time{};  // of the phase that scans cards and copies
  std::size_t total = 0;
  std::size_t in_old = 0;  // the part of the total that a mixed collection has added
  std::size_t promoted_bytes = 0;
  std::size_t survived_bytes = 0;  // of the young objects, promoted or not
};

// A decaying average, and how far the samples stray from it.
class Estimate {
 public:
  explicit Estimate(double guess) : mean_(guess) {}

  void add(double sample);
  // A time can be far out because the machine was busy, so it takes several to move the estimate far.
  void add_time(double sample) { add(std::min(sample, 1.5 * high())); }
  double mean() const { return mean_; }
  // Seldom exceeded.
  double high() const { return mean_ + 2 * deviation_; }

 private:
  double mean_;
  double deviation_ = 0;
};

class PauseModel {
 public:
  explicit PauseModel(const HeapOptions& options);

  // `eden` is what the pause found there, or nothing if it came before eden was full.
  void learn(std::chrono::nanoseconds pause, const CopyingWork& work, std::optional<std::size_t> eden);

  // The largest eden that meets the goal; if the pause has other things to do, that meets half of it.
  std::size_t eden_limit(bool shares_pause) const;
  // What the goal leaves time for, beside an eden of this size.
  std::size_t old_work_limit(std::size_t eden) const;
  // How long a pause may go on for work that could wait.
  std::chrono::nanoseconds comfortable_pause() const;

  // Of an eden of this size, and of the survivors before it.
  std::size_t expected_survivors(std::size_t eden) const;
  std::size_t eden_with_survivors(std::size_t survivors) const;
  // Whether waking the helpers is likely to pay.
  bool is_worth_sharing(std::size_t eden) const;

 private:
  double work_budget() const;

  const std::optional<std::chrono::nanoseconds> goal_;
  // Until more is known, all of eden is copied, at a gigabyte a second.
  Estimate fixed_cost_{1e6};  // in nanoseconds, like the next
  Estimate work_cost_{1};
  Estimate work_per_eden_byte_{1};
  Estimate survival_{0};
  std::size_t last_work_ = 0;
};

}  // namespace insula::vm
