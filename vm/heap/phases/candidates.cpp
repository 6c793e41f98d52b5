#include "heap/phases/candidates.h"

#include "heap/sizing/pause_model.h"

namespace insula::vm {
namespace {

// A fuller region costs more than six bytes of copying for each that it frees.
constexpr std::size_t fullest_candidate = region_size * 85 / 100;

// A region that so many cards point into holds something like Boolean.TRUE, and would take a pause by itself.
constexpr std::size_t most_cards_for_candidate = 16'384;

}  // namespace

std::vector<Region*> choose_candidates(std::vector<Region*> regions, std::size_t tolerated_waste) {
  std::erase_if(regions, [](const Region* region) { return !region->can_move() || region->dead == 0; });
  std::size_t waste = 0;
  for (const Region* region : regions) waste += region->dead;
  std::erase_if(regions, [](const Region* region) { return region->filled() > fullest_candidate; });
  std::ranges::sort(regions, {}, &Region::filled);

  std::size_t count = 0;
  while (count < regions.size() && waste > tolerated_waste) waste -= regions[count++]->dead;
  regions.resize(count);
  return regions;
}

Candidates::Candidates(Regions& regions, const std::vector<Region*>& chosen) : regions_(regions) {
  for (Region* region : chosen) {
    region->rank = entries_.size();
    regions.set_status(*region, Status::candidate);
    entries_.push_back({region, {}});
  }
  regions.for_each([&](const Region& region) {
    if (region.role == Role::old) add_slot_ranges(region, unsearched_);
  });
}

Candidates::~Candidates() {
  while (!empty()) give_up(entries_[next_++]);
}

void Candidates::find_pointers() {
  const SlotRange range = unsearched_.back();
  unsearched_.pop_back();
  const Status* const statuses = regions_.statuses();
  const auto check = [&](const Ref& slot) __attribute__((always_inline)) {
    const Ref target = load_racily(slot);
    if (status_in(statuses, target) == Status::candidate && &regions_.of(decode(target)) != range.region) {
      remember({&slot, target});
    }
  };
  range.for_each_object(regions_.starts(), [&](Object* object, Ref* from, Ref* to) {
    __builtin_prefetch(&object->at<std::byte>(KiB));
    const Shape& shape = object->shape();
    for_each_strong_slot_between(object, shape, from, to, check);
    if (has_referent(shape)) check(referent_of(object));
  });
}

void Candidates::remember(Pointer pointer) {
  if (regions_.status(pointer.target) != Status::candidate) return;
  Entry& entry = entries_[regions_.of(decode(pointer.target)).rank];
  const auto card = static_cast<std::uint32_t>(card_of(pointer.slot) - card_of(nullptr));
  if (entry.cards.empty() || entry.cards.back() != card) entry.cards.push_back(card);
  if (entry.cards.size() > most_cards_for_candidate) give_up(entry);
}

std::size_t Candidates::total_work() const {
  std::size_t work = 0;
  for (const Entry& entry : entries_) {
    if (entry.region != nullptr) work += entry.region->filled() + entry.cards.size() * work_per_card;
  }
  return work;
}

// A card may by now lie in a region that was freed, or has other objects. It is then scanned in vain, or not at all.
Candidates::Taken Candidates::take(Portion portion) {
  Taken taken;
  for (std::size_t gain = 0; !empty() && (gain <= portion.least_gain || taken.work < portion.work); ++next_) {
    Entry& entry = entries_[next_];
    if (entry.region != nullptr && entry.region->can_move()) {
      gain += entry.region->dead;
      taken.work += entry.region->filled();
      taken.regions.push_back(entry.region);
      for (const std::uint32_t card : entry.cards) {
        if (std::exchange(card_of(nullptr)[card], Card::dirty) == Card::clean) taken.work += work_per_card;
      }
    }
    give_up(entry);
  }
  return taken;
}

void Candidates::give_up(Entry& entry) {
  if (entry.region != nullptr) regions_.set_status(*entry.region, Status::settled);
  entry = {};
}

}  // namespace insula::vm
