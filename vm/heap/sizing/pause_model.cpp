#include "heap/sizing/pause_model.h"

#include <algorithm>
#include <cmath>

#include "support/units.h"

namespace insula::vm {
namespace {

using namespace std::chrono_literals;

// Every tenant waits out a pause, so this is a quarter of HotSpot's.
constexpr std::chrono::milliseconds default_pause_goal = 50ms;

// The rest of the goal is for what no model foresees: stopping the threads, page faults, a busy core.
constexpr double planned_share_of_goal = 0.8;

constexpr double newest_sample_weight = 0.3;

// Less takes no longer than waking a thread, and its time says little about its cost.
constexpr std::size_t least_notable_work = 256 * KiB;

std::optional<std::chrono::nanoseconds> goal_of(const HeapOptions& options) {
  if (options.pause_goal || options.collector == CollectorKind::g1) {
    return options.pause_goal.value_or(default_pause_goal);
  }
  return std::nullopt;
}

std::size_t as_size(double value) { return static_cast<std::size_t>(std::clamp(value, 0.0, 1e15)); }

}  // namespace

// A sample that is lower than expected does no harm, so it counts for less of a surprise.
void Estimate::add(double sample) {
  const double surprise = sample > mean_ ? sample - mean_ : (mean_ - sample) / 4;
  deviation_ += newest_sample_weight * (surprise - deviation_);
  mean_ += newest_sample_weight * (sample - mean_);
}

PauseModel::PauseModel(const HeapOptions& options) : goal_(goal_of(options)) {}

void PauseModel::learn(std::chrono::nanoseconds pause, const CopyingWork& work, std::optional<std::size_t> eden) {
  last_work_ = work.total;
  if (work.total >= least_notable_work) {
    work_cost_.add_time(static_cast<double>(work.time.count()) / static_cast<double>(work.total));
  }
  fixed_cost_.add_time(static_cast<double>((pause - work.time).count()));
  if (!eden) return;
  const auto bytes = static_cast<double>(*eden + 1);
  work_per_eden_byte_.add(static_cast<double>(work.total - work.in_old + 1) / bytes);
  survival_.add(static_cast<double>(work.survived_bytes) / bytes);
}

std::size_t PauseModel::eden_limit(bool shares_pause) const {
  return goal_ ? as_size(work_budget() / (shares_pause ? 2 : 1) / work_per_eden_byte_.high()) : SIZE_MAX;
}

std::size_t PauseModel::old_work_limit(std::size_t eden) const {
  return as_size(work_budget() - static_cast<double>(eden) * work_per_eden_byte_.mean());
}

std::chrono::nanoseconds PauseModel::comfortable_pause() const {
  return std::chrono::duration_cast<std::chrono::nanoseconds>(goal_.value_or(default_pause_goal) *
                                                              planned_share_of_goal);
}

std::size_t PauseModel::expected_survivors(std::size_t eden) const {
  return as_size(static_cast<double>(eden) * std::min(survival_.high(), 1.0));
}

std::size_t PauseModel::eden_with_survivors(std::size_t survivors) const {
  return as_size(static_cast<double>(survivors) / std::clamp(survival_.high(), 0.01, 1.0));
}

bool PauseModel::is_worth_sharing(std::size_t eden) const {
  return last_work_ >= least_notable_work || eden >= 64 * least_notable_work;
}

// If the fixed part alone misses the goal, a tiny eden would only make more pauses of the same length.
double PauseModel::work_budget() const {
  const auto planned = static_cast<double>(comfortable_pause().count());
  return std::max({planned - fixed_cost_.high(), planned / 4, fixed_cost_.mean() / 2}) / work_cost_.high();
}

}  // namespace insula::vm
