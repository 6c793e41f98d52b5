// What cms and g1 have in common: young collections, and beside them a cycle for the old generation.
//
//   at rest --initial mark--> marking --remark--> reclaiming --> at rest
//
// They differ in how they reclaim the gaps that a marking leaves in regions that still have live objects.
#pragma once

#include "heap/collectors/collector.h"
#include "heap/phases/concurrent_marking.h"
#include "heap/phases/copier.h"

namespace insula::vm {

class ConcurrentCollector : public Collector {
 public:
  using Collector::Collector;

  void collect_young(Cycle& cycle) final;
  void collect_full(Cycle& cycle) final;

  Chore next_chore() const final;
  std::string_view work_concurrently() final;
  void work_in_pause(Cycle& cycle) final;

  bool awaits_remark() const final { return marking_ && marking_->has_run_dry(); }
  std::size_t eden_limit() const final;

 protected:
  enum class Reclaiming : std::uint8_t { done, concurrently, in_young_pauses, by_compaction };

  // In the remark pause.
  virtual void begin_reclaiming(std::size_t live, Shrinking shrinking) = 0;
  virtual Reclaiming reclaiming() const = 0;
  virtual std::string_view reclaim_concurrently() = 0;
  virtual void stop_reclaiming() = 0;
  // Completes the plan of a young collection, and carries it out.
  virtual void evacuate_young(Cycle& cycle, EvacuationPlan plan) = 0;

 private:
  bool is_marking_due() const;
  void begin_marking(Cycle& cycle);
  void end_marking(Cycle& cycle);
  bool has_concurrent_work() const;
  bool is_losing_race() const;
  void help_concurrent_work(Cycle& cycle);

  std::unique_ptr<ConcurrentMarking> marking_;
  std::unique_ptr<ConcurrentMarking> finished_;  // its tables are yet to be freed, which is slow
  MarkingOrder order_;                           // of the latest marking
  Occupancy at_start_;                           // of that too
  Clock::time_point resumed_;                    // after the last young pause
  unsigned steps_since_pause_ = 0;
  bool is_starved_ = false;
};

}  // namespace insula::vm
