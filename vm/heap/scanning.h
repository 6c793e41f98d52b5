// The inner loops that the collectors share. They are templates so that the work on each slot is inlined.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#include "heap/regions.h"
#include "model/object.h"

namespace insula::vm {

inline bool has_referent(const Shape& shape) { return shape.layout >= Shape::Layout::soft_reference; }
inline Ref& referent_of(Object* reference) { return reference->at<Ref>(reference->shape().special_offset); }

inline std::size_t size_of(Object* object, const Shape& shape) {
  return shape.is_array() ? Object::array_size(shape, object->length()) : shape.instance_size;
}

// Every reference but a referent. The last comes first, so that a stack of them is popped in field order, which is
// mostly the order of allocation.
template <class Visit>
[[gnu::always_inline]] inline void for_each_strong_slot(Object* object, const Shape& shape, const Visit& visit) {
  const auto visit_run = [&](Ref* first, std::size_t count) __attribute__((always_inline)) {
    for (Ref* slot = first + count; slot != first;) visit(*--slot);
  };
  if (shape.layout == Shape::Layout::reference_array) {
    visit_run(&object->at<Ref>(Object::elements_offset), object->length());
    return;
  }
  const std::span<const ReferenceRun> runs = shape.references;
  for (const ReferenceRun* run = runs.data() + runs.size(); run != runs.data();) {
    --run;
    visit_run(&object->at<Ref>(run->offset), run->count);
  }
}

// Those of them that lie in [from, to).
template <class Visit>
void for_each_strong_slot_between(Object* object, const Shape& shape, Ref* from, Ref* to, const Visit& visit) {
  const auto visit_run = [&](Ref* first, std::size_t count) {
    Ref* const end = std::min(first + count, to);
    for (Ref* slot = std::max(first, from); slot < end; ++slot) visit(*slot);
  };
  if (shape.layout == Shape::Layout::reference_array) {
    visit_run(&object->at<Ref>(Object::elements_offset), object->length());
    return;
  }
  for (const ReferenceRun& run : shape.references) visit_run(&object->at<Ref>(run.offset), run.count);
}

template <class Visit>
[[gnu::always_inline]] inline void for_each_slot(Object* object, const Shape& shape, const Visit& visit) {
  for_each_strong_slot(object, shape, visit);
  if (has_referent(shape)) visit(object->at<Ref>(shape.special_offset));
}

// Like memmove. Most objects are so small that the call would cost more than the copy.
[[gnu::always_inline]] inline void move_object(std::byte* to, const std::byte* from, std::size_t size) {
  const auto move_both_ends = [&]<class Half>(Half head, Half tail) __attribute__((always_inline)) {
    std::memcpy(&head, from, sizeof(Half));
    std::memcpy(&tail, from + size - sizeof(Half), sizeof(Half));
    std::memcpy(to, &head, sizeof(Half));
    std::memcpy(to + size - sizeof(Half), &tail, sizeof(Half));
  };
  using Sixteen [[gnu::vector_size(16)]] = char;
  if (size > 2 * sizeof(Sixteen)) {
    std::memmove(to, from, size);
  } else if (size >= sizeof(Sixteen)) {
    move_both_ends(Sixteen{}, Sixteen{});
  } else {
    move_both_ends(std::uint64_t{}, std::uint64_t{});
  }
}

// Cleans each run of dirty cards of an old region, then calls `visit(object, from, to)` for the objects that reach
// into the run. `visit` may dirty the cards again.
template <class Visit>
void for_each_dirty_object(const Regions& regions, const Region& region, const Visit& visit) {
  // Clean cards are skipped a cache line at a time. A run ends with its line, which bounds the work of one visit.
  constexpr std::size_t line = 64;
  const auto is_clean_line = [](const Card* cards) {
    std::uint64_t any = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < line / sizeof(any); ++i) any |= reinterpret_cast<const std::uint64_t*>(cards)[i];
    return any == 0;
  };

  Card* const first = card_of(region.begin);
  Card* const end = first + region.span() * cards_per_region;
  const auto address_of = [&](const Card* card) {
    return reinterpret_cast<Ref*>(region.begin + ((card - first) << card_shift));
  };
  for (Card* cards = first; cards != end; cards += line) {
    if (is_clean_line(cards)) continue;
    for (Card* run = cards; (run = std::find(run, cards + line, Card::dirty)) != cards + line;) {
      Ref* const from = address_of(run);
      while (run != cards + line && *run == Card::dirty) *run++ = Card::clean;
      Ref* const to = address_of(run);
      if (region.is_humongous) {
        visit(reinterpret_cast<Object*>(region.begin), from, to);
        continue;
      }
      const Bitmap& starts = regions.starts();
      for (std::size_t bit = starts.previous_set(bit_of(from), bit_of(region.begin));
           (bit = starts.next_set(bit, bit_of(to))) != bit_of(to); ++bit) {
        visit(decode(static_cast<Ref>(bit)), from, to);
      }
    }
  }
}

}  // namespace insula::vm
