#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "support/reservation.h"
#include "support/units.h"

namespace insula::vm {

inline constexpr std::size_t word_bits = 64;

// The `count` lowest bits, for a count below 64.
constexpr std::uint64_t low_bits(std::size_t count) { return (std::uint64_t{1} << count) - 1; }

// Sets the bits of `mask`, and returns whether they were all clear. The atomic form is for a word that others write.
[[gnu::always_inline]] inline bool set_bits(std::uint64_t& word, std::uint64_t mask, bool is_contended) {
  if (is_contended) return (std::atomic_ref{word}.fetch_or(mask, std::memory_order_relaxed) & mask) == 0;
  return (std::exchange(word, word | mask) & mask) == 0;
}

// Bits that start out clear and take memory only where they have been set.
class Bitmap {
 public:
  explicit Bitmap(std::size_t size) : memory_(align_up(size / 8 + sizeof(std::uint64_t), page_size)) {}

  std::uint64_t* words() const { return reinterpret_cast<std::uint64_t*>(memory_.begin()); }

  bool test(std::size_t bit) const { return (words()[bit / word_bits] >> bit % word_bits & 1) != 0; }
  void set(std::size_t bit, bool is_contended = false) {
    set_bits(words()[bit / word_bits], std::uint64_t{1} << bit % word_bits, is_contended);
  }
  // True for one of the threads that try.
  bool try_set(std::size_t bit) {
    return !test(bit) && set_bits(words()[bit / word_bits], std::uint64_t{1} << bit % word_bits, true);
  }
  void clear(std::size_t bit) { words()[bit / word_bits] &= ~(std::uint64_t{1} << bit % word_bits); }

  // The first such bit in [from, end), or `end`.
  std::size_t next_set(std::size_t from, std::size_t end) const { return next(from, end, 0); }
  std::size_t next_clear(std::size_t from, std::size_t end) const { return next(from, end, ~std::uint64_t{0}); }

  // The last set bit in [floor, from], or `from` if there is none. `floor` is the first bit of a word.
  std::size_t previous_set(std::size_t from, std::size_t floor) const {
    std::size_t index = from / word_bits;
    std::uint64_t word = words()[index] & ~std::uint64_t{0} >> (word_bits - 1 - from % word_bits);
    while (word == 0) {
      if (index == floor / word_bits) return from;
      word = words()[--index];
    }
    return index * word_bits + std::bit_width(word) - 1;
  }

 private:
  std::size_t next(std::size_t from, std::size_t end, std::uint64_t flip) const {
    if (from >= end) return end;
    std::size_t index = from / word_bits;
    std::uint64_t word = (words()[index] ^ flip) & ~low_bits(from % word_bits);
    while (word == 0) {
      if (++index * word_bits >= end) return end;
      word = words()[index] ^ flip;
    }
    return std::min(end, index * word_bits + std::countr_zero(word));
  }

  Reservation memory_;
};

}  // namespace insula::vm
