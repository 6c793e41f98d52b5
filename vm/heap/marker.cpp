#include "heap/marker.h"

#include <array>

#include "heap/scanning.h"
#include "model/arena.h"

namespace insula::vm {

Marker::Marker(Cycle& cycle, LiveMap& live)
    : cycle_(cycle), live_(live), bottom_(cycle.stack.bottom<Ref>()), top_(bottom_) {}

[[gnu::always_inline]] inline void Marker::mark(Ref ref, Ref*& top) {
  if (ref != Ref::null && live_.try_mark(ref)) *top++ = ref;
}

[[gnu::always_inline]] inline void Marker::scan(Ref ref, Ref*& top) {
  Object* const object = decode(ref);
  const Shape& shape = object->shape();
  live_.mark_words(ref, size_of(object, shape));
  if (shape.layout >= Shape::Layout::arena_holder || (shape.arena != nullptr && !shape.arena->is_marked()))
      [[unlikely]] {
    top_ = top;
    scan_special(object);
    top = top_;
  }
  for_each_strong_slot(object, shape, [&](Ref slot) __attribute__((always_inline)) { mark(slot, top); });
}

void Marker::mark_from_roots() {
  cycle_.visit_strong_roots(*this);
  drain();
}

Fate Marker::fate_of(Ref& slot) { return live_.is_marked(slot) ? Fate::old : Fate::dead; }

void Marker::revive(Ref& slot) {
  mark(slot, top_);
  drain();
}

void Marker::visit(Ref& slot) { mark(slot, top_); }

void Marker::visit(Arena& arena) {
  if (!arena.try_mark()) return;
  for (const Ref* root : arena.roots()) mark(*root, top_);
}

void Marker::scan_special(Object* object) {
  const Shape& shape = object->shape();
  if (shape.arena != nullptr) visit(*shape.arena);
  if (shape.layout == Shape::Layout::arena_holder) {
    if (Arena* held = object->at<Arena*>(shape.special_offset)) visit(*held);
  } else if (shape.layout == Shape::Layout::cache_holder) {
    if (cycle_.request.cut != Cut::by_age) object->at<Ref>(shape.special_offset) = Ref::null;
  } else if (has_referent(shape)) {
    const Ref referent = referent_of(object);
    if (referent != Ref::null && !live_.is_marked(referent) && !cycle_.references.discover(object)) {
      mark(referent, top_);
    }
  }
}

// Objects pass from the stack through a short queue, and are prefetched while they wait in it.
void Marker::drain() {
  constexpr std::size_t queue_size = 8;
  std::array<Ref, queue_size> queue;
  std::size_t in = 0;
  std::size_t out = 0;
  Ref* top = top_;
  for (Ref* const bottom = bottom_; top != bottom || in != out;) {
    while (top != bottom && in - out != queue_size) {
      __builtin_prefetch(decode(*--top));
      queue[in++ % queue_size] = *top;
    }
    scan(queue[out++ % queue_size], top);
  }
  top_ = top;
}

}  // namespace insula::vm
