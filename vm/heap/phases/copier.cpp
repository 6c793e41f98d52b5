#include "heap/phases/copier.h"

#include <bit>

namespace insula::vm {
namespace {

// The class id's word holds the new address.
constexpr Mark moved_mark = Mark{}.with(Mark::State::forwarded, 0);
// The class id is as it was.
constexpr Mark stranded_mark = Mark{}.with(Mark::State::forwarded, 1);

// Far enough ahead of the copying that a line has arrived when it is needed. Objects that were allocated together
// mostly survive together, so this helps on the side of the originals too: a tree is built top down, a list tail first.
constexpr std::size_t prefetch_distance = 512;

// Small enough that the workers share the survivor space fairly.
constexpr std::size_t survivor_room_portion = 16 * KiB;

Task task_of(Ref* slot) { return reinterpret_cast<Task>(slot); }

}  // namespace

// Read and replaced as one word, which settles who copies an object.
struct alignas(Object::header_size) Copier::Header {
  Mark mark;
  std::uint32_t word;

  static Header of(Object* object) { return std::atomic_ref{object->at<Header>(0)}.load(std::memory_order_relaxed); }

  bool is_forwarded() const { return mark.state() == Mark::State::forwarded; }
  Ref new_place(Ref old_place) const { return mark.bits == moved_mark.bits ? Ref{word} : old_place; }
  const Shape& shape() const { return *reinterpret_cast<const Shape*>(std::uintptr_t{word}); }
};

Region* Evacuation::take_region(Space& space, Role role) {
  if (regions_left.load(std::memory_order_relaxed) <= 0) return nullptr;
  --regions_left;
  const std::lock_guard lock{mutex};
  return heap.regions.take(space, role);
}

std::size_t Evacuation::take_survivor_room(std::size_t wanted) {
  const auto amount = static_cast<std::ptrdiff_t>(wanted);
  return std::clamp<std::ptrdiff_t>(survivor_room.fetch_sub(amount), 0, amount);
}

Copier::Copier(Evacuation& evacuation, unsigned worker)
    : evacuation_(evacuation),
      regions_(evacuation.heap.regions),
      statuses_(regions_.statuses()),
      starts_(regions_.starts()),
      marks_(evacuation.plan.marks),
      stack_(evacuation.heap.workers.stack(worker)),
      worker_(worker),
      pause_number_(evacuation.heap.pauses),
      fills_holes_(evacuation.plan.fills_holes),
      tenuring_threshold_(evacuation.plan.tenuring.threshold),
      results_{Discovery{evacuation.heap.references, Cut::by_age}} {}

// Sees to it that the next pause finds a slot of an old object, if it has to.
[[gnu::always_inline]] inline void Copier::remember(Ref& slot) {
  const Status target = status_in(statuses_, slot);
  if (target == Status::settled || target >= Status::moving || regions_.status(&slot) == Status::young) return;
  if (target == Status::candidate) {
    results_.into_candidates.push_back({&slot, slot});
  } else {
    *card_of(&slot) = Card::dirty;
  }
}

// For a slot on a dirty card that points into a candidate. In a busy table, one store would have all its neighbours
// reported at every pause. So an array's card stays dirty instead, and is reported only now and then.
[[gnu::always_inline]] inline void Copier::remember_again(Ref& slot, const Shape& holder) {
  constexpr std::size_t pauses_between_reports = 16;
  Card* const card = card_of(&slot);
  if (holder.is_array() && (reinterpret_cast<std::uintptr_t>(card) + pause_number_) % pauses_between_reports != 0) {
    *card = Card::dirty;
  } else {
    results_.into_candidates.push_back({&slot, slot});
  }
}

// The values are read from the original: a load from the copy would have to wait for its stores.
[[gnu::always_inline]] inline void Copier::push_slots(Object* object, Object* original, const Shape& shape,
                                                      Task*& top) {
  const std::ptrdiff_t distance = &object->at<Ref>(0) - &original->at<Ref>(0);
  for_each_strong_slot(original, shape, [&](Ref& slot) __attribute__((always_inline)) {
    if (status_in(statuses_, slot) == Status::settled) return;
    __builtin_prefetch(decode(slot), 1);
    *top++ = task_of(&slot + distance);
  });
  if (has_referent(shape)) [[unlikely]] {
    stack_.top() = top;
    push_referent(object);
    top = stack_.top();
  }
}

[[gnu::always_inline]] inline bool Copier::try_replace_header(Object* object, Header& expected,
                                                              Header replacement) const {
  if (evacuation_.is_shared)
    return std::atomic_ref{object->at<Header>(0)}.compare_exchange_strong(expected, replacement);
  object->at<Header>(0) = replacement;
  return true;
}

[[gnu::always_inline]] inline bool Copier::has_survivor_room(std::size_t size) {
  if (size <= survivor_room_) [[likely]]
    return true;
  const std::size_t portion = evacuation_.take_survivor_room(std::max(size, survivor_room_portion));
  if (portion == 0) tenuring_threshold_ = 0;
  return size <= (survivor_room_ += portion);
}

// The start bit comes after the contents, as another worker may be scanning the card. Only holes have neighbours that
// another worker fills.
[[gnu::always_inline]] inline void Copier::add_old_object(Ref ref) {
  std::atomic_signal_fence(std::memory_order_release);
  const bool is_contended = fills_holes_ && evacuation_.is_shared;
  starts_.set(bit_of(ref), is_contended);
  if (marks_ != nullptr) marks_->set(bit_of(ref), is_contended);
}

[[gnu::always_inline]] inline Ref Copier::copy(Object* object, Header header, Task*& top) {
  const Shape& shape = header.shape();
  const std::size_t size = size_of(object, shape);
  const Region& source = regions_.of(object);
  const unsigned age = header.mark.age();
  const bool stays_young = age < tenuring_threshold_ && source.role != Role::old && has_survivor_room(size);
  Lane& lane = source.space->lanes[worker_];
  Destination& destination = stays_young ? lane.survivor : lane.old;
  std::byte* memory = destination.top;
  if (size <= static_cast<std::size_t>(destination.end - memory) && (stays_young || !fills_holes_)) [[likely]] {
    destination.top = memory + size;
  } else if (!(memory = allocate_slowly(*source.space, stays_young ? Role::survivor : Role::old, size))) {
    stack_.top() = top;
    const Ref place = strand(object, header);
    top = stack_.top();
    return place;
  }
  __builtin_prefetch(memory + prefetch_distance, 1);
  __builtin_prefetch(reinterpret_cast<std::byte*>(object) + prefetch_distance, 1);
  __builtin_prefetch(reinterpret_cast<std::byte*>(object) - prefetch_distance / 2, 1);
  move_object(memory, reinterpret_cast<std::byte*>(object), size);

  auto* const copied = reinterpret_cast<Object*>(memory);
  if (!try_replace_header(object, header, {moved_mark, static_cast<std::uint32_t>(encode(copied))})) [[unlikely]] {
    undo_allocation(destination, memory, size);
    return header.new_place(encode(object));
  }
  if (stays_young) {
    copied->at<Mark>(Object::mark_offset) = header.mark.with_age(age + 1);
    results_.ages[age + 1] += size;
    survivor_room_ -= size;
  } else {
    add_old_object(encode(copied));
    results_.old_bytes += size;
  }
  push_slots(copied, object, shape, top);
  return encode(copied);
}

[[gnu::always_inline]] inline Ref Copier::evacuate(Ref ref, Task*& top) {
  const Status status = status_in(statuses_, ref);
  if (status == Status::moving) [[likely]] {
    const Header header = Header::of(decode(ref));
    return header.is_forwarded() ? header.new_place(ref) : copy(decode(ref), header, top);
  }
  if (status >= Status::lingering) {
    stack_.top() = top;
    keep_in_place(ref, status);
    top = stack_.top();
  }
  return ref;
}

void Copier::visit(Ref& slot) {
  if (status_in(statuses_, slot) >= Status::lingering) slot = evacuate(slot, stack_.top());
}

// An object that this collection has promoted may be met here too, which does no harm: a slot can be handled twice.
void Copier::scan_cards(std::span<const SlotRange> ranges) {
  runs_.clear();
  for (const SlotRange& range : ranges) results_.cards += clean_cards(range, runs_);
  // Whoever has dirtied one of these cards meanwhile has either done so after the cleaning, or is seen by the scan.
  std::atomic_thread_fence(std::memory_order_seq_cst);

  const auto scan = [this](Object* object, Ref* from, Ref* to) __attribute__((always_inline)) {
    const Shape& shape = object->shape();
    Task* top = stack_.top();
    for_each_strong_slot_between(object, shape, from, to, [&](Ref& slot) __attribute__((always_inline)) {
      const Status target = status_in(statuses_, slot);
      if (target == Status::settled) return;
      if (target == Status::candidate) return remember_again(slot, shape);
      __builtin_prefetch(decode(slot), 1);
      *top++ = task_of(&slot);
    });
    stack_.top() = top;
    if (has_referent(shape) && &referent_of(object) >= from && &referent_of(object) < to) push_referent(object);
  };
  constexpr std::size_t lookahead = 3;
  constexpr std::size_t batch = 32;  // slots wait for each other, which gives their prefetches time
  for (std::size_t i = 0; i < runs_.size() + lookahead; ++i) {
    if (i < runs_.size()) runs_[i].prefetch(starts_);
    if (i >= lookahead) runs_[i - lookahead].for_each_object(starts_, scan);
    if (stack_.size() >= batch) drain();
  }
}

void Copier::drain() {
  constexpr unsigned tasks_between_offers = 64;
  while (stack_.size() != 0) {
    Task* top = stack_.top();
    Task* const bottom = stack_.bottom();
    for (unsigned left = tasks_between_offers; left != 0 && top != bottom; --left) {
      Ref& slot = *reinterpret_cast<Ref*>(*--top);
      slot = evacuate(slot, top);
      remember(slot);
    }
    stack_.top() = top;
    if (evacuation_.is_shared) stack_.offer();
  }
}

Fate Copier::fate_of(Ref& slot) {
  const Ref ref = slot;
  const Status status = regions_.status(ref);
  if (status == Status::staying && !starts_.test(bit_of(ref))) return Fate::dead;
  if (status == Status::lingering && regions_.of(decode(ref)).referrers == 0) return Fate::dead;
  if (status == Status::moving) {
    const Header header = Header::of(decode(ref));
    if (!header.is_forwarded()) return Fate::dead;
    slot = header.new_place(ref);
  }
  if (regions_.contains(&slot)) remember(slot);
  const Status now = regions_.status(slot);
  return now == Status::young || now == Status::lingering ? Fate::young : Fate::old;
}

void Copier::revive(Ref& slot) {
  stack_.push(task_of(&slot));
  drain();
}

std::byte* Copier::allocate_slowly(Space& space, Role role, std::size_t size) {
  Lane& lane = space.lanes[worker_];
  if (role == Role::old && fills_holes_) {
    if (std::byte* hole = space.free_lists.allocate(lane.holes, size)) {
      std::atomic_ref{regions_.of(hole).dead} -= size;
      return hole;
    }
  }
  Destination& destination = role == Role::old ? lane.old : lane.survivor;
  if (size > static_cast<std::size_t>(destination.end - destination.top)) {
    Region* const region = evacuation_.take_region(space, role);
    if (region == nullptr) return nullptr;
    std::exchange(destination, Destination::at_top_of(*region)).flush();
  }
  return std::exchange(destination.top, destination.top + size);
}

// Memory above a region's top must be as it was found.
void Copier::undo_allocation(Destination& destination, std::byte* memory, std::size_t size) {
  if (destination.region != &regions_.of(memory) || memory < destination.region->top) {
    std::atomic_ref{regions_.of(memory).dead} += size;
    return;
  }
  std::memset(memory, 0, size);
  destination.top = memory;
}

Ref Copier::strand(Object* object, Header header) {
  const Header original = header;
  if (!try_replace_header(object, header, {stranded_mark, header.word})) return header.new_place(encode(object));
  results_.stranded.push_back({object, original.mark});
  push_slots(object, object, original.shape(), stack_.top());
  return encode(object);
}

void Copier::keep_in_place(Ref ref, Status status) {
  if (status == Status::lingering) {
    std::atomic<std::uint16_t>& referrers = regions_.of(decode(ref)).referrers;
    if (referrers.load(std::memory_order_relaxed) <= Region::few_referrers) ++referrers;
  } else if (starts_.try_set(bit_of(ref))) {
    if (marks_ != nullptr) marks_->try_set(bit_of(ref));
    push_slots(decode(ref), decode(ref), decode(ref)->shape(), stack_.top());
  }
}

void Copier::push_referent(Object* reference) {
  Ref& referent = referent_of(reference);
  if (referent == Ref::null || fate_of(referent) != Fate::dead) return;
  if (!results_.discovery.discover(reference)) stack_.push(task_of(&referent));
}

}  // namespace insula::vm
