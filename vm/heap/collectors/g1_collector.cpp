// g1: after a marking, each young pause also empties as many of the emptiest old regions as the pause goal allows.
#include <optional>

#include "heap/collectors/concurrent_collector.h"
#include "heap/phases/phases.h"

namespace insula::vm {
namespace {

// While there is room, the candidates are spread over at least this many pauses, which are shorter than the goal.
constexpr std::size_t least_mixed_pauses = 4;

class G1Collector final : public ConcurrentCollector {
 public:
  using ConcurrentCollector::ConcurrentCollector;

 private:
  void begin_reclaiming(std::size_t live, Shrinking shrinking) override {
    std::vector<Region*> old;
    heap_.regions.for_each([&](Region& region) {
      if (region.role == Role::old) old.push_back(&region);
    });
    const std::vector<Region*> chosen =
        choose_candidates(std::move(old), heap_.sizing.tolerated_waste(live, shrinking));
    if (chosen.empty()) return;
    candidates_.emplace(heap_.regions, chosen);
    heap_.spaces.drop_destinations(
        [&](const Region& region) { return heap_.regions.status(region.begin) == Status::candidate; });
  }

  Reclaiming reclaiming() const override {
    if (!candidates_) return Reclaiming::done;
    return candidates_->knows_all_pointers() ? Reclaiming::in_young_pauses : Reclaiming::concurrently;
  }

  std::string_view reclaim_concurrently() override {
    candidates_->find_pointers();
    if (candidates_->knows_all_pointers()) largest_portion_ = candidates_->total_work() / least_mixed_pauses;
    return "Find Pointers";
  }

  void stop_reclaiming() override { candidates_.reset(); }

  void evacuate_young(Cycle& cycle, EvacuationPlan plan) override {
    if (candidates_) plan.candidates = &*candidates_;
    if (reclaiming() == Reclaiming::in_young_pauses) {
      Candidates::Taken taken;
      cycle.phase("dirty cards", [&] { taken = candidates_->take(next_portion()); });
      cycle.pause = Pause::mixed;
      cycle.copying.in_old = taken.work;
      plan.old_regions = std::move(taken.regions);
    }
    evacuate(cycle, plan);
    if (candidates_ && candidates_->empty()) candidates_.reset();
  }

  // A pause that overruns the goal is better than a full collection, so when room is short it must gain some.
  Candidates::Portion next_portion() const {
    const std::size_t eden = heap_.spaces.eden_bytes();
    const std::size_t promoted = heap_.pause_model.expected_survivors(eden);
    const std::size_t copy_room = heap_.sizing.copy_allowance(heap_.kept, eden) - promoted;
    const bool is_short = heap_.sizing.room(heap_.kept) < heap_.options.maximum_size / 8;
    const std::size_t work = std::min(heap_.pause_model.old_work_limit(eden), copy_room);
    return {is_short ? work : std::min(work, std::max(largest_portion_, MiB)), is_short ? promoted : 0};
  }

  std::optional<Candidates> candidates_;
  std::size_t largest_portion_ = 0;
};

}  // namespace

std::unique_ptr<Collector> make_g1_collector(HeapParts& heap) { return std::make_unique<G1Collector>(heap); }

}  // namespace insula::vm
