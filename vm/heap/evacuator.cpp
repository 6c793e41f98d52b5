#include "heap/evacuator.h"

#include "heap/scanning.h"
#include "model/metaspace.h"
#include "support/check.h"

namespace insula::vm {
namespace {

constexpr Mark forwarded_mark = Mark{}.with(Mark::State::forwarded, 0);

// Far enough ahead of the copying that a line has arrived when it is needed. Objects that were allocated together
// mostly survive together, so this helps on the side of the originals too.
constexpr std::size_t prefetch_distance = 512;

bool is_condemned(Status status) { return status >= Status::moving; }
Mark& plain_mark(Object* object) { return object->at<Mark>(Object::mark_offset); }
Ref& forwarding_of(Object* object) { return object->at<Ref>(Object::class_offset); }

}  // namespace

Evacuator::Evacuator(Cycle& cycle, const Tenuring& tenuring)
    : cycle_(cycle),
      regions_(cycle.regions),
      bottom_(cycle.stack.bottom<Ref*>()),
      top_(bottom_),
      tenuring_threshold_(tenuring.threshold),
      survivor_room_(tenuring.survivor_capacity) {}

[[gnu::always_inline]] inline void Evacuator::remember_if_old_to_young(Ref& slot) const {
  if (regions_.status(slot) == Status::young && regions_.status(&slot) != Status::young) *card_of(&slot) = Card::dirty;
}

// The values are read from the original: a load from the copy would have to wait for its stores.
[[gnu::always_inline]] inline void Evacuator::push_slots(Object* object, Object* original, const Shape& shape,
                                                         Ref**& top) {
  const std::ptrdiff_t distance = &object->at<Ref>(0) - &original->at<Ref>(0);
  for_each_strong_slot(original, shape, [&](Ref& slot) __attribute__((always_inline)) {
    if (!is_condemned(regions_.status(slot))) return;
    __builtin_prefetch(decode(slot), 1);
    *top++ = &slot + distance;
  });
  if (has_referent(shape)) [[unlikely]] {
    top_ = top;
    push_referent(object);
    top = top_;
  }
}

[[gnu::always_inline]] inline Ref Evacuator::copy(Object* object, Mark mark, Ref**& top) {
  const Shape& shape = object->shape();
  const std::size_t size = size_of(object, shape);
  Space& space = *regions_.of(object).space;
  const bool stays_young = mark.age() < tenuring_threshold_ && size <= survivor_room_;
  Destination& destination = stays_young ? space.survivor : space.old;
  if (size > static_cast<std::size_t>(destination.end - destination.top)) [[unlikely]] {
    refill(destination, space, stays_young ? Role::survivor : Role::old);
  }
  std::byte* const memory = destination.top;
  destination.top = memory + size;
  __builtin_prefetch(memory + prefetch_distance, 1);
  __builtin_prefetch(&object->at<std::byte>(prefetch_distance), 1);
  move_object(memory, reinterpret_cast<std::byte*>(object), size);

  auto* const copied = reinterpret_cast<Object*>(memory);
  if (stays_young) {
    plain_mark(copied) = mark.with_age(mark.age() + 1);
    ages_[mark.age() + 1] += size;
    survivor_room_ -= size;
  } else {
    regions_.starts().set(bit_of(copied));
  }
  plain_mark(object) = forwarded_mark;
  forwarding_of(object) = encode(copied);
  push_slots(copied, object, shape, top);
  return encode(copied);
}

[[gnu::always_inline]] inline Ref Evacuator::evacuate(Ref ref, Ref**& top) {
  const Status status = regions_.status(ref);
  if (status == Status::moving) [[likely]] {
    Object* const object = decode(ref);
    const Mark mark = plain_mark(object);
    return mark.state() == Mark::State::forwarded ? forwarding_of(object) : copy(object, mark, top);
  }
  if (status == Status::staying) {
    top_ = top;
    keep_in_place(ref);
    top = top_;
  }
  return ref;
}

void Evacuator::condemn(Region& region) {
  condemned_.push_back(&region);
  if (!region.can_move()) regions_.make_old(region);
  regions_.set_status(region, region.can_move() ? Status::moving : Status::staying);
}

void Evacuator::copy_from_roots() {
  cycle_.visit_strong_roots(*this);
  cycle_.metaspace.visit_young_roots([this](Ref& slot) {
    visit(slot);
    return regions_.status(slot) == Status::young;
  });
}

// An object that this collection has promoted may be met here too, which does no harm: a slot can be handled twice.
void Evacuator::copy_from_dirty_cards() {
  regions_.for_each([this](const Region& region) {
    if (region.role != Role::old || regions_.status(region.begin) != Status::settled) return;
    for_each_dirty_object(regions_, region, [this](Object* object, Ref* from, Ref* to) {
      const Shape& shape = object->shape();
      for_each_strong_slot_between(object, shape, from, to, [this](Ref& slot) { push_card_slot(slot); });
      if (has_referent(shape) && &referent_of(object) >= from && &referent_of(object) < to) push_referent(object);
      // Small objects' slots wait for each other, which gives their prefetches time.
      constexpr std::ptrdiff_t batch = 32;
      if (top_ - bottom_ >= batch) drain();
    });
  });
  drain();
}

void Evacuator::free_condemned() {
  cycle_.spaces.for_each([](Space& space) {
    space.old.flush();
    std::exchange(space.survivor, {}).flush();
  });
  for (Region* region : condemned_) {
    const bool is_dead_humongous = region->is_humongous && !regions_.starts().test(bit_of(region->begin));
    if (regions_.status(region->begin) == Status::moving || is_dead_humongous) {
      regions_.free(*region);
    } else {
      regions_.set_status(*region, Status::settled);
    }
  }
}

Fate Evacuator::fate_of(Ref& slot) {
  const Status status = regions_.status(slot);
  if (status == Status::staying && !regions_.starts().test(bit_of(slot))) return Fate::dead;
  if (status == Status::moving) {
    if (plain_mark(decode(slot)).state() != Mark::State::forwarded) return Fate::dead;
    slot = forwarding_of(decode(slot));
  }
  if (regions_.contains(&slot)) remember_if_old_to_young(slot);
  return regions_.status(slot) == Status::young ? Fate::young : Fate::old;
}

void Evacuator::revive(Ref& slot) {
  *top_++ = &slot;
  drain();
}

void Evacuator::visit(Ref& slot) {
  if (!is_condemned(regions_.status(slot))) return;
  slot = evacuate(slot, top_);
  drain();
}

void Evacuator::keep_in_place(Ref ref) {
  if (regions_.starts().test(bit_of(ref))) return;
  regions_.starts().set(bit_of(ref));
  push_slots(decode(ref), decode(ref), decode(ref)->shape(), top_);
}

void Evacuator::push_referent(Object* reference) {
  Ref& referent = referent_of(reference);
  if (referent == Ref::null || fate_of(referent) != Fate::dead) return;
  if (!cycle_.references.discover(reference)) *top_++ = &referent;
}

inline void Evacuator::push_card_slot(Ref& slot) {
  if (regions_.status(slot) == Status::settled) return;
  __builtin_prefetch(decode(slot), 1);
  *top_++ = &slot;
}

void Evacuator::drain() {
  Ref** top = top_;
  for (Ref** const bottom = bottom_; top != bottom;) {
    Ref& slot = **--top;
    slot = evacuate(slot, top);
    remember_if_old_to_young(slot);
  }
  top_ = top;
}

void Evacuator::refill(Destination& destination, Space& space, Role role) {
  destination.flush();
  Region* region = regions_.take(space, role);
  INSULA_CHECK(region != nullptr);  // the collector has counted the free regions beforehand
  destination = Destination::at_top_of(*region);
}

}  // namespace insula::vm
