#include "heap/phases/marker.h"

#include <array>

#include "heap/phases/live_map.h"
#include "heap/scanning.h"
#include "model/arena.h"

namespace insula::vm {
namespace {

// A task is a Ref. For the rest of a long array, its upper half is the index to go on from.
constexpr unsigned task_index_shift = 32;
constexpr std::size_t elements_per_slice = 512;

// What it costs to visit an object at all, in slots.
constexpr std::size_t slots_per_visit = 4;

Ref ref_in(Task task) { return static_cast<Ref>(task); }

}  // namespace

template <class Marks>
[[gnu::always_inline]] inline void Marker<Marks>::mark(Ref ref, Task*& top) {
  if (ref != Ref::null && marks_.try_mark(ref)) *top++ = static_cast<Task>(ref);
}

// Returns how much work that was.
template <class Marks>
[[gnu::always_inline]] inline std::size_t Marker<Marks>::scan(Task task, Task*& top) {
  Object* const object = decode(ref_in(task));
  const Shape& shape = object->shape();
  const std::size_t first = task >> task_index_shift;
  if (first == 0) marks_.count(ref_in(task), size_of(object, shape));
  if (shape.layout >= Shape::Layout::arena_holder || (shape.arena != nullptr && !shape.arena->is_marked()))
      [[unlikely]] {
    stack_.top() = top;
    scan_special(object);
    top = stack_.top();
  }
  const auto mark_slot = [&](const Ref& slot) __attribute__((always_inline)) { mark(load_racily(slot), top); };
  if (shape.layout != Shape::Layout::reference_array) {
    for_each_strong_slot(object, shape, mark_slot);
    return slots_per_visit;
  }
  const std::span<Ref> rest = object->elements<Ref>().subspan(first);
  if (rest.size() > elements_per_slice) *top++ = task + (Task{elements_per_slice} << task_index_shift);
  const std::size_t count = std::min(rest.size(), elements_per_slice);
  for (std::size_t i = count; i != 0;) mark_slot(rest[--i]);
  return slots_per_visit + count;
}

// Tasks pass from the stack through a short queue, and their objects are prefetched while they wait in it.
template <class Marks>
void Marker<Marks>::scan_some(std::ptrdiff_t slots) {
  constexpr std::size_t queue_size = 8;
  std::array<Task, queue_size> queue;
  std::size_t in = 0;
  std::size_t out = 0;
  Task* top = stack_.top();
  for (Task* const bottom = stack_.bottom(); slots > 0 && (top != bottom || in != out);) {
    while (top != bottom && in - out != queue_size) {
      const std::byte* const object = &decode(ref_in(*--top))->at<std::byte>(0);
      __builtin_prefetch(object);
      __builtin_prefetch(object + cache_line_size);
      queue[in++ % queue_size] = *top;
    }
    slots -= scan(queue[out++ % queue_size], top);
  }
  while (in != out) *top++ = queue[--in % queue_size];
  stack_.top() = top;
}

template <class Marks>
void Marker<Marks>::drain(bool shares) {
  constexpr std::ptrdiff_t slots_between_offers = 1024;
  while (stack_.size() != 0) {
    scan_some(slots_between_offers);
    if (shares) stack_.offer();
  }
}

template <class Marks>
Fate Marker<Marks>::fate_of(Ref& slot) {
  return marks_.fate_of(slot);
}

template <class Marks>
void Marker<Marks>::revive(Ref& slot) {
  visit(slot);
  drain(false);
}

template <class Marks>
void Marker<Marks>::visit(Ref& slot) {
  mark(slot, stack_.top());
}

template <class Marks>
void Marker<Marks>::visit(Arena& arena) {
  if (arena.try_mark()) arena.for_each_kept([this](Ref kept) { visit(kept); });
}

template <class Marks>
void Marker<Marks>::scan_special(Object* object) {
  const Shape& shape = object->shape();
  if (shape.arena != nullptr) visit(*shape.arena);
  if (shape.layout == Shape::Layout::arena_holder) {
    if (Arena* held = std::atomic_ref{object->at<Arena*>(shape.special_offset)}) visit(*held);
  } else if (shape.layout == Shape::Layout::cache_holder) {
    if (cut_ != Cut::by_age) object->at<Ref>(shape.special_offset) = Ref::null;
  } else if (has_referent(shape)) {
    Ref referent = load_racily(referent_of(object));
    if (referent != Ref::null && fate_of(referent) == Fate::dead && !discovery_.discover(object)) visit(referent);
  }
}

template class Marker<LiveMap::Writer>;
template class Marker<SnapshotMarks>;

}  // namespace insula::vm
