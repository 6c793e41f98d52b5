// serial and parallel: all work is done in pauses, and the old generation is only ever collected whole.
#include "heap/collectors/collector.h"
#include "heap/phases/copier.h"
#include "heap/phases/phases.h"

namespace insula::vm {
namespace {

class StoppingCollector final : public Collector {
 public:
  using Collector::Collector;

  void collect_young(Cycle& cycle) override {
    if (heap_.sizing.is_old_collection_due(heap_.kept) || !can_promote(heap_)) return collect_full(cycle);
    evacuate(cycle, {.tenuring = heap_.sizing.tenuring()});
  }

  void collect_full(Cycle& cycle) override { mark_and_compact(cycle); }

  Chore next_chore() const override { return heap_.requests.is_pending() ? Chore::work_in_pause : Chore::none; }
  void work_in_pause(Cycle& cycle) override { collect_full(cycle); }
};

}  // namespace

std::unique_ptr<Collector> make_stopping_collector(HeapParts& heap) {
  return std::make_unique<StoppingCollector>(heap);
}

}  // namespace insula::vm
