#include "heap/phases/phases.h"

#include <deque>

#include "heap/phases/compactor.h"
#include "heap/phases/evacuator.h"
#include "heap/phases/marker.h"
#include "model/metaspace.h"

namespace insula::vm {
namespace {

using FullMarker = Marker<LiveMap::Writer>;

// The first marker is left with all the references that were discovered.
void mark_from_roots(Cycle& cycle, std::deque<FullMarker>& markers) {
  const bool shares = markers.size() > 1;
  const auto drain = [&](unsigned worker) { markers[worker].drain(shares); };
  cycle.visit_strong_roots(markers.front(), Scope::full);
  cycle.heap.workers.trace(shares, drain, drain);
  for (std::size_t i = 1; i < markers.size(); ++i) markers.front().discovery().absorb(markers[i].discovery());
}

}  // namespace

// Copies fill their regions at least half.
bool can_promote(HeapParts& heap) {
  const std::size_t eden = heap.spaces.eden_bytes();
  const std::size_t expected = heap.pause_model.expected_survivors(eden);
  return expected <= heap.sizing.copy_allowance(heap.kept, eden) &&
         2 * expected / region_size <= heap.regions.free_count();
}

void evacuate(Cycle& cycle, const EvacuationPlan& plan) {
  Evacuator evacuator{cycle, plan};
  cycle.phase("choose", [&] { evacuator.condemn(); });
  cycle.phase("roots", [&] { evacuator.copy_from_roots(); });
  cycle.copying.time = cycle.phase("copy", [&] { evacuator.copy_the_rest(); });
  cycle.phase("references", [&] { evacuator.process_references(); });
  cycle.phase("weak tables", [&] { evacuator.sweep_weak_tables(); });
  cycle.phase("free", [&] { evacuator.free_condemned(); });
  cycle.heap.sizing.adapt_tenuring(evacuator.survivors_by_age());
}

void conclude_marking(Cycle& cycle, Trace& trace, Discovery& discovery) {
  cycle.phase("references", [&] { discovery.process(trace); });  // first: it can revive a loader
  cycle.phase("weak tables",
              [&] { cycle.roots.visit_weak([&](Ref& slot) { return trace.fate_of(slot); }, Scope::full); });
  cycle.phase("unload", [&] {
    cycle.roots.forget_dead_arenas();
    cycle.heap.metaspace.sweep();  // from here on, dead objects have no shape
  });
}

void mark_and_compact(Cycle& cycle) {
  HeapParts& heap = cycle.heap;
  cycle.pause = Pause::full;
  cycle.order = heap.requests.begin(cycle.order);

  LiveMap live{heap.regions, heap.workers.count() > 1};
  std::deque<LiveMap::Writer> writers;
  std::deque<FullMarker> markers;
  for (unsigned worker = 0; worker < heap.workers.count(); ++worker) {
    markers.emplace_back(writers.emplace_back(live), heap.workers.stack(worker), heap.references, cycle.order.cut);
  }
  cycle.phase("mark", [&] { mark_from_roots(cycle, markers); });
  conclude_marking(cycle, markers.front(), markers.front().discovery());
  for (LiveMap::Writer& writer : writers) writer.flush();

  Compactor compactor{cycle, live};
  cycle.phase("plan", [&] { compactor.plan(); });
  cycle.phase("move", [&] { compactor.move_objects(); });
  cycle.phase("update roots", [&] { compactor.update_roots(); });
  cycle.phase("free", [&] { compactor.free_emptied(); });
}

}  // namespace insula::vm
