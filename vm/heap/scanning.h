// The inner loops that the collectors share. They are templates so that the work on each slot is inlined.
#pragma once

#include <algorithm>
#include <climits>
#include <cstring>
#include <span>
#include <vector>

#include "heap/memory/regions.h"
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
[[gnu::always_inline]] inline void for_each_strong_slot_between(Object* object, const Shape& shape, Ref* from, Ref* to,
                                                                const Visit& visit) {
  const auto visit_run = [&](Ref* first, std::size_t count) __attribute__((always_inline)) {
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

// For a slot that the program may be writing.
inline Ref load_racily(const Ref& slot) {
  return std::atomic_ref{const_cast<Ref&>(slot)}.load(std::memory_order_relaxed);
}

// The slots in [from, to) of an old region.
struct SlotRange {
  const Region* region;
  Ref* from;
  Ref* to;

  // Calls `visit(object, from, to)` for the objects that reach into the range, and perhaps for the one before.
  template <class Visit>
  [[gnu::always_inline]] void for_each_object(const Bitmap& starts, const Visit& visit) const {
    if (region->is_humongous) return visit(reinterpret_cast<Object*>(region->begin), from, to);
    const std::size_t first = starts.previous_set(bit_of(from), bit_of(region->begin));
    std::uint64_t wanted = ~low_bits(first % word_bits);
    for (std::size_t index = first / word_bits; index != bit_of(to) / word_bits; ++index) {
      for (std::uint64_t word = starts.words()[index] & wanted; word != 0; word &= word - 1) {
        visit(decode(static_cast<Ref>(index * word_bits + std::countr_zero(word))), from, to);
      }
      wanted = ~std::uint64_t{0};
    }
  }

  // Its first card. GCC drops the call of a function that only prefetches.
  [[gnu::always_inline]] void prefetch(const Bitmap& starts) const {
    __builtin_prefetch(starts.words() + bit_of(from) / word_bits);
    const auto* const first = reinterpret_cast<const std::byte*>(from);
#pragma GCC unroll 9
    for (int line = -1; line < 8; ++line) __builtin_prefetch(first + 64 * line);
  }
};

// Adds ranges of one region's size that cover the slots of an old region.
inline void add_slot_ranges(const Region& region, std::vector<SlotRange>& ranges) {
  if (region.holds_no_references()) return;
  auto* from = reinterpret_cast<Ref*>(region.begin);
  for (std::size_t left = region.span(); left != 0; --left, from = ranges.back().to) {
    ranges.push_back({&region, from, from + region_size / sizeof(Ref)});
  }
}

// Cleans the cards of one of those, adds a range for each run of dirty ones, and returns how many were dirty.
inline std::size_t clean_cards(const SlotRange& whole, std::vector<SlotRange>& runs) {
  // A run ends with its word of the table, which bounds the work of one visit.
  constexpr std::size_t slots_per_card = (std::size_t{1} << card_shift) / sizeof(Ref);
  constexpr std::size_t cards_per_word = sizeof(std::uint64_t);
  constexpr std::size_t words_per_line = 8;
  Card* const cards = card_of(whole.from);
  const auto* const words = reinterpret_cast<const std::uint64_t*>(cards);
  std::size_t count = 0;
  for (std::size_t line = 0; line != cards_per_region / cards_per_word; line += words_per_line) {
    std::uint64_t any = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < words_per_line; ++i) any |= words[line + i];
    if (any == 0) continue;
    for (std::size_t word = line; word != line + words_per_line; ++word) {
      Ref* previous_end = nullptr;
      for (std::uint64_t dirty = words[word]; dirty != 0; dirty &= dirty - 1, ++count) {
        const std::size_t card = word * cards_per_word + std::countr_zero(dirty) / CHAR_BIT;
        cards[card] = Card::clean;
        Ref* const from = whole.from + card * slots_per_card;
        if (from != previous_end) runs.push_back({whole.region, from, from});
        previous_end = runs.back().to = from + slots_per_card;
      }
    }
  }
  return count;
}

}  // namespace insula::vm
