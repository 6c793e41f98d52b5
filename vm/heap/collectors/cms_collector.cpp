// cms: old objects stay where they are. A concurrent sweep lists the gaps between them, and promotion fills those.
#include "heap/collectors/concurrent_collector.h"
#include "heap/phases/phases.h"

namespace insula::vm {
namespace {

// Less waste than this is not worth a full collection.
constexpr std::size_t least_fragmentation = 16 * MiB;

class CmsCollector final : public ConcurrentCollector {
 public:
  using ConcurrentCollector::ConcurrentCollector;

 private:
  void begin_reclaiming(std::size_t /*live*/, Shrinking shrinking) override {
    heap_.regions.for_each([&](Region& region) {
      if (region.dead != 0) unswept_.push_back(&region);
    });
    swept_ = heap_.spaces.recount();
    wants_compaction_ = shrinking == Shrinking::idle && is_mostly_gaps(swept_);
  }

  Reclaiming reclaiming() const override {
    if (wants_compaction_) return Reclaiming::by_compaction;
    return unswept_.empty() ? Reclaiming::done : Reclaiming::concurrently;
  }

  std::string_view reclaim_concurrently() override {
    Region& region = *unswept_.back();
    unswept_.pop_back();
    region.space->free_lists.sweep(heap_.regions, region);
    if (unswept_.empty()) swept_ = heap_.kept;
    return "Sweep";
  }

  void stop_reclaiming() override {
    unswept_.clear();
    wants_compaction_ = false;
  }

  // If the heap has to grow by a quarter although it is mostly gaps, those are too small for what is promoted.
  void evacuate_young(Cycle& cycle, EvacuationPlan plan) override {
    plan.fills_holes = heap_.kept.waste != 0;
    evacuate(cycle, plan);
    wants_compaction_ = plan.marks == nullptr && cycle.pause == Pause::young && unswept_.empty() &&
                        is_mostly_gaps(heap_.kept) && heap_.kept.footprint() > swept_.footprint() / 4 * 5;
  }

  static bool is_mostly_gaps(const Occupancy& kept) { return kept.waste > std::max(kept.old, least_fragmentation); }

  std::vector<Region*> unswept_;
  Occupancy swept_;  // when the last sweep ended
  bool wants_compaction_ = false;
};

}  // namespace

std::unique_ptr<Collector> make_cms_collector(HeapParts& heap) { return std::make_unique<CmsCollector>(heap); }

}  // namespace insula::vm
