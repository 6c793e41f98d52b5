#include "heap/collectors/concurrent_collector.h"

#include "heap/phases/phases.h"

namespace insula::vm {
namespace {

// Steps take about 50 microseconds, so a thread that makes fewer than this has under an eighth of a core.
constexpr std::chrono::microseconds longest_time_per_step{400};

}  // namespace

void ConcurrentCollector::collect_young(Cycle& cycle) {
  is_starved_ = has_concurrent_work() && cycle.start - resumed_ > steps_since_pause_ * longest_time_per_step;
  const Finally resuming{[this] {
    steps_since_pause_ = 0;
    resumed_ = Clock::now();
  }};
  if (!can_promote(heap_) || reclaiming() == Reclaiming::by_compaction) return collect_full(cycle);
  if (!marking_ && reclaiming() == Reclaiming::done && is_marking_due()) return begin_marking(cycle);
  evacuate_young(cycle, {.tenuring = heap_.sizing.tenuring(), .marks = marking_ ? &marking_->marks() : nullptr});
  if (is_losing_race()) cycle.help = cycle.phase("help", [&] { help_concurrent_work(cycle); });
}

void ConcurrentCollector::collect_full(Cycle& cycle) {
  if (marking_ && cycle.is_needed) heap_.sizing.note_growth_during_marking(at_start_, heap_.kept);
  marking_.reset();
  stop_reclaiming();
  mark_and_compact(cycle);
  order_ = {};
}

// Pauses that would come by themselves are made early for whoever waits for the next marking, or for memory.
Chore ConcurrentCollector::next_chore() const {
  if (has_concurrent_work()) return Chore::work_concurrently;
  const bool is_awaited =
      heap_.requests.is_pending() || (order_.shrinking != Shrinking::none && reclaiming() != Reclaiming::done);
  return marking_ || is_awaited ? Chore::work_in_pause : Chore::none;
}

std::string_view ConcurrentCollector::work_concurrently() {
  ++steps_since_pause_;
  if (finished_) {
    finished_.reset();
    return "Cleanup";
  }
  if (!marking_) return reclaim_concurrently();
  marking_->step();
  return "Mark";
}

void ConcurrentCollector::work_in_pause(Cycle& cycle) {
  if (marking_) return end_marking(cycle);
  if (reclaiming() != Reclaiming::done) cycle.order = {.cause = order_.cause, .shrinking = order_.shrinking};
  collect_young(cycle);
}

// A cycle takes several young collections, and their survivors must all find room.
std::size_t ConcurrentCollector::eden_limit() const {
  const PauseModel& model = heap_.pause_model;
  return std::min(model.eden_limit(reclaiming() == Reclaiming::in_young_pauses || is_losing_race()),
                  model.eden_with_survivors(heap_.sizing.room(heap_.kept) / 6));
}

bool ConcurrentCollector::is_marking_due() const {
  Occupancy after = heap_.kept;
  after.old += heap_.pause_model.expected_survivors(heap_.spaces.eden_bytes());
  return heap_.requests.is_pending() || heap_.sizing.is_old_collection_due(after);
}

// Promoting every survivor leaves the marking nothing young to start from, so a dead object keeps nothing alive.
void ConcurrentCollector::begin_marking(Cycle& cycle) {
  cycle.pause = Pause::initial_mark;
  evacuate_young(cycle, {.tenuring = {}});
  order_ = heap_.requests.begin(cycle.order);
  cycle.order.cause = order_.cause;
  cycle.phase("mark roots", [&] { marking_ = std::make_unique<ConcurrentMarking>(cycle, order_.cut); });
  at_start_ = heap_.spaces.recount();
}

void ConcurrentCollector::end_marking(Cycle& cycle) {
  cycle.pause = Pause::remark;
  cycle.order.cause = order_.cause;
  bool has_caught_up = false;
  cycle.phase("mark", [&] { has_caught_up = marking_->catch_up(cycle); });
  if (!has_caught_up) return;

  const std::size_t live = marking_->finish(cycle);
  finished_ = std::move(marking_);
  cycle.order = order_;
  heap_.sizing.note_growth_during_marking(at_start_, heap_.kept);
  heap_.sizing.adapt_to_live(live);
  cycle.phase("choose", [&] { begin_reclaiming(live, order_.shrinking); });
  heap_.requests.finish();
}

bool ConcurrentCollector::has_concurrent_work() const {
  return finished_ || (marking_ ? !marking_->has_run_dry() : reclaiming() == Reclaiming::concurrently);
}

// Among many busy threads, the one that does the chores gets too little of the processor.
bool ConcurrentCollector::is_losing_race() const {
  const std::size_t room_at_start = heap_.sizing.room(at_start_);
  return has_concurrent_work() &&
         heap_.sizing.room(heap_.kept) < (is_starved_ ? room_at_start / 8 * 7 : room_at_start / 2);
}

void ConcurrentCollector::help_concurrent_work(Cycle& cycle) {
  const Clock::time_point deadline = cycle.start + heap_.pause_model.comfortable_pause();
  while (has_concurrent_work() && Clock::now() < deadline) work_concurrently();
}

}  // namespace insula::vm
