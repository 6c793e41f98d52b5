#include "heap/phases/evacuator.h"

#include "model/metaspace.h"

namespace insula::vm {
namespace {

// A worker takes the cards of this many regions at a time: 4 KiB of the table.
constexpr std::size_t ranges_per_claim = 16;

// Each worker begins two regions for each tenant, however little it copies.
// A heap that is being verified runs short now and then, so that the recovery is verified too.
std::ptrdiff_t regions_for_copies(HeapParts& heap) {
  if (heap.options.verifies && heap.pauses % 11 == 10) return 2;
  return static_cast<std::ptrdiff_t>(heap.sizing.copy_allowance(heap.kept, heap.spaces.eden_bytes()) / region_size +
                                     2 * heap.workers.count() * heap.spaces.count());
}

}  // namespace

Evacuator::Evacuator(Cycle& cycle, const EvacuationPlan& plan)
    : cycle_(cycle),
      regions_(cycle.heap.regions),
      plan_(plan),
      root_scope_(plan.old_regions.empty() ? Scope::young : Scope::full),
      evacuation_{{},
                  cycle.heap,
                  plan,
                  regions_for_copies(cycle.heap),
                  static_cast<std::ptrdiff_t>(plan.tenuring.survivor_capacity)} {
  while (copiers_.size() < cycle.heap.workers.count()) copiers_.emplace_back(evacuation_, copiers_.size());
}

void Evacuator::condemn() {
  for (Region* region : plan_.old_regions) condemn(*region);
  regions_.for_each([&](Region& region) {
    if (region.is_young()) {
      condemn(region);
    } else if (regions_.status(region.begin) != Status::moving) {
      add_slot_ranges(region, old_ranges_);
    }
  });
}

// A humongous array of primitives lingers in the young generation for as long as few slots point at it, as their cards
// then cost little to keep dirty. Whenever it dies, the next pause frees it.
void Evacuator::condemn(Region& region) {
  condemned_.push_back(&region);
  if (region.can_move()) return regions_.set_status(region, Status::moving);
  if (region.holds_no_references() && plan_.tenuring.threshold != 0 &&
      region.referrers.exchange(0) <= Region::few_referrers) {
    return regions_.set_status(region, Status::lingering);
  }
  regions_.make_old(region);
  regions_.set_status(region, Status::staying);
}

void Evacuator::copy_from_roots() {
  Copier& copier = copiers_.front();
  Metaspace& metaspace = cycle_.heap.metaspace;
  cycle_.visit_strong_roots(copier, root_scope_);
  if (root_scope_ == Scope::full) {
    metaspace.for_each_arena([&](Arena& arena) {
      for (Ref* root : arena.roots()) copier.visit(*root);
    });
  }
  metaspace.visit_young_roots([&](Ref& slot) {
    copier.visit(slot);
    return copier.fate_of(slot) == Fate::young;
  });
}

void Evacuator::copy_the_rest() {
  HeapParts& heap = cycle_.heap;
  const bool is_much = root_scope_ == Scope::full || heap.pause_model.is_worth_sharing(heap.spaces.eden_bytes());
  const ScopedValue sharing{evacuation_.is_shared, heap.workers.count() > 1 && (is_much || heap.options.verifies)};
  std::atomic<std::size_t> claimed{};
  const auto begin = [&](unsigned worker) {
    Copier& copier = copiers_[worker];
    copier.drain();
    const std::span<const SlotRange> all = old_ranges_;
    for (std::size_t from = 0; (from = claimed.fetch_add(ranges_per_claim)) < all.size();) {
      copier.scan_cards(all.subspan(from, std::min(ranges_per_claim, all.size() - from)));
    }
    copier.drain();
  };
  heap.workers.trace(evacuation_.is_shared, begin, [&](unsigned worker) { copiers_[worker].drain(); });
}

void Evacuator::process_references() {
  Discovery& discovery = copiers_.front().results().discovery;
  for (std::size_t i = 1; i < copiers_.size(); ++i) discovery.absorb(copiers_[i].results().discovery);
  discovery.process(copiers_.front());
}

void Evacuator::sweep_weak_tables() {
  cycle_.roots.visit_weak([&](Ref& slot) { return copiers_.front().fate_of(slot); }, root_scope_);
}

void Evacuator::free_condemned() {
  cycle_.heap.spaces.for_each([](Space& space) {
    for (Lane& lane : space.lanes) {
      lane.old.flush();
      std::exchange(lane.survivor, {}).flush();
    }
  });
  count_work();
  keep_stranded();
  for (Region* region : condemned_) settle(*region);
  for (Copier& copier : copiers_) {
    for (const Candidates::Pointer& pointer : copier.results().into_candidates) plan_.candidates->remember(pointer);
  }
}

// Their regions become old with all cards dirty, which spares knowing what the objects point at.
void Evacuator::keep_stranded() {
  for (Copier& copier : copiers_) {
    for (const auto [object, mark] : copier.results().stranded) {
      Region& region = regions_.of(object);
      if (regions_.status(object) == Status::moving) {
        regions_.make_old(region);
        regions_.set_status(region, Status::staying);
        std::fill_n(card_of(region.begin), cards_per_region, Card::dirty);
      }
      object->at<Mark>(Object::mark_offset) = mark;
      regions_.starts().set(bit_of(object));
      if (plan_.marks != nullptr) plan_.marks->set(bit_of(object));
      cycle_.has_stranded = true;
    }
  }
}

void Evacuator::settle(Region& region) {
  const Status status = regions_.status(region.begin);
  if (status == Status::lingering && region.referrers != 0) {
    region.role = Role::survivor;
    return regions_.set_status(region, Status::young);
  }
  std::size_t live = 0;
  if (status == Status::staying && (!region.is_humongous || regions_.starts().test(bit_of(region.begin)))) {
    regions_.for_each_object(region, [&](Object* object) { live += object->size(); });
  }
  if (live == 0) return regions_.free(region);
  region.dead = region.used() - live;
  regions_.set_status(region, Status::settled);
  cycle_.copying.promoted_bytes += live;
}

// Whatever the last marking found alive in the old regions is taken to have been copied.
void Evacuator::count_work() {
  CopyingWork& work = cycle_.copying;
  std::size_t from_old = 0;
  for (const Region* region : plan_.old_regions) from_old += region->filled();
  std::size_t to_old = 0;
  for (Copier& copier : copiers_) {
    to_old += copier.results().old_bytes;
    work.total += copier.results().cards * work_per_card;
  }
  std::size_t to_survivor = 0;
  for (const std::size_t bytes : survivors_by_age()) to_survivor += bytes;
  work.total += to_old + to_survivor;
  work.in_old = std::min(work.in_old, work.total);
  work.promoted_bytes = to_old - std::min(to_old, from_old);
  work.survived_bytes = work.promoted_bytes + to_survivor;
}

AgeTable Evacuator::survivors_by_age() {
  AgeTable ages{};
  for (Copier& copier : copiers_) {
    std::ranges::transform(ages, copier.results().ages, ages.begin(), std::plus{});
  }
  return ages;
}

}  // namespace insula::vm
