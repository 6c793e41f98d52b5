#include "heap/serial_collector.h"

#include "heap/compactor.h"
#include "heap/evacuator.h"
#include "heap/marker.h"
#include "model/metaspace.h"

namespace insula::vm {
namespace {

void condemn_young(Cycle& cycle, Evacuator& evacuator) {
  cycle.regions.for_each([&](Region& region) {
    if (region.is_young()) evacuator.condemn(region);
  });
}

void sweep_weak_tables(Cycle& cycle, Trace& trace) {
  cycle.roots.visit_weak([&](Ref& slot) { return trace.fate_of(slot); }, cycle.request.scope);
}

void unload_dead_arenas(Cycle& cycle) {
  cycle.roots.forget_dead_arenas();
  cycle.metaspace.sweep();
}

}  // namespace

// Copies fill their regions at least half, but for each tenant's last two.
bool can_collect_young(const Regions& regions) {
  std::size_t movable = 0;
  regions.for_each([&](const Region& region) { movable += region.is_young() && region.can_move() ? 1 : 0; });
  return 4 * movable <= regions.free_count();
}

AgeTable collect_young(Cycle& cycle, const Tenuring& tenuring) {
  Evacuator evacuator{cycle, tenuring};
  cycle.phase("choose", [&] { condemn_young(cycle, evacuator); });
  cycle.phase("roots", [&] { evacuator.copy_from_roots(); });
  cycle.phase("cards", [&] { evacuator.copy_from_dirty_cards(); });
  cycle.phase("references", [&] { cycle.references.process(evacuator); });
  cycle.phase("weak tables", [&] { sweep_weak_tables(cycle, evacuator); });
  cycle.phase("free", [&] { evacuator.free_condemned(); });
  return evacuator.survivors_by_age();
}

void collect_full(Cycle& cycle) {
  LiveMap live{cycle.regions};
  Marker marker{cycle, live};
  cycle.phase("mark", [&] { marker.mark_from_roots(); });
  cycle.phase("references", [&] { cycle.references.process(marker); });  // first: it can revive a loader
  cycle.phase("weak tables", [&] { sweep_weak_tables(cycle, marker); });
  cycle.phase("unload", [&] { unload_dead_arenas(cycle); });  // from here on, dead objects have no shape

  Compactor compactor{cycle, live};
  cycle.phase("plan", [&] { compactor.plan(); });
  cycle.phase("move", [&] { compactor.move_objects(); });
  cycle.phase("update roots", [&] { compactor.update_roots(); });
  cycle.phase("free", [&] { compactor.free_emptied(); });
}

}  // namespace insula::vm
