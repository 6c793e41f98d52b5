#include "heap/phases/concurrent_marking.h"

#include "heap/phases/phases.h"
#include "model/metaspace.h"

namespace insula::vm {
namespace {

// About 50 microseconds of cache misses, which a pause may have to wait for.
constexpr std::ptrdiff_t slots_per_step = 4096;
constexpr unsigned most_steps_in_remark = 64;

}  // namespace

ConcurrentMarking::ConcurrentMarking(Cycle& cycle, Cut cut)
    : heap_(cycle.heap),
      bits_(heap_.regions.new_bitmap()),
      marks_(heap_.regions, *bits_),
      stack_(heap_.options.maximum_size),
      marker_(marks_, stack_, heap_.references, cut),
      log_(std::in_place, heap_.regions, *bits_) {
  heap_.regions.for_each([](Region& region) {
    region.at_snapshot = region.filled();
    region.marked = 0;
  });
  heap_.metaspace.begin_marking();
  cycle.visit_strong_roots(marker_, Scope::full);
}

ConcurrentMarking::~ConcurrentMarking() {
  if (log_) heap_.metaspace.unmark_all();
}

void ConcurrentMarking::step() { has_run_dry_ = !scan_some(slots_per_step) && !marker_.discovery().preclean(marker_); }

// The roots are visited again for what the VM itself takes from weak tables: the compiler finds classes in profiles.
bool ConcurrentMarking::catch_up(Cycle& cycle) {
  cycle.visit_strong_roots(marker_, Scope::full);
  for (unsigned steps = 0; steps < most_steps_in_remark; ++steps) {
    if (!scan_some(slots_per_step)) return true;
  }
  return has_run_dry_ = false;
}

std::size_t ConcurrentMarking::finish(Cycle& cycle) {
  log_.reset();
  cycle.phase("code", [&] { keep_what_has_no_barrier(cycle.roots); });
  conclude_marking(cycle, marker_, marker_.discovery());
  std::size_t live = 0;
  cycle.phase("free", [&] { live = forget_dead_objects(); });
  return live;
}

// False if there was nothing to scan. What the barrier has logged is marked already.
bool ConcurrentMarking::scan_some(std::ptrdiff_t slots) {
  for (Ref shaded{}; std::cmp_less(stack_.size(), slots) && (shaded = log_->take()) != Ref::null;) {
    stack_.push(static_cast<Task>(shaded));
  }
  if (stack_.size() == 0) return false;
  marker_.scan_some(slots);
  return true;
}

// What is kept may reach an arena, and so further slots.
void ConcurrentMarking::keep_what_has_no_barrier(Roots& roots) {
  for (bool has_found = true; std::exchange(has_found, false);) {
    roots.visit_weak_without_barrier([&](Ref& slot) {
      const Fate fate = marker_.fate_of(slot);
      if (fate == Fate::dead) marker_.revive(slot);
      has_found |= fate == Fate::dead;
      return fate;
    });
  }
}

// The marks are exactly the start bits of the old objects that remain, so no dead object is ever looked at.
std::size_t ConcurrentMarking::forget_dead_objects() {
  Regions& regions = heap_.regions;
  regions.keep_only(bits_);
  heap_.spaces.forget_holes();
  std::size_t live = 0;
  regions.for_each([&](Region& region) {
    region.dead += region.at_snapshot - region.marked;
    region.space->tally += region.marked;
    live += region.marked;
  });
  heap_.spaces.for_each([](Space& space) { space.tenant.live_bytes = std::exchange(space.tally, 0); });

  const auto is_empty = [](const Region& region) { return region.role == Role::old && region.filled() == 0; };
  heap_.spaces.drop_destinations(is_empty);
  regions.for_each([&](Region& region) {
    if (is_empty(region)) regions.free(region);
  });
  return live;
}

}  // namespace insula::vm
