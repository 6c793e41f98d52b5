// The one write barrier of all collectors: after a reference is stored, the card that holds the slot is dirtied.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>
#include <span>

#include "model/address_space.h"
#include "model/object.h"

namespace insula::vm {

inline constexpr unsigned card_shift = 9;

enum class Card : std::uint8_t { clean, dirty };

inline Card* card_of(const void* address) {
  return reinterpret_cast<Card*>(address_space::cards + (reinterpret_cast<std::uintptr_t>(address) >> card_shift));
}

// `slot` lies in the heap. The release order publishes a constructor's stores with the object.
inline void store_reference(Ref& slot, Ref value) {
  std::atomic_ref{slot}.store(value, std::memory_order_release);
  *card_of(&slot) = Card::dirty;
}

inline Ref exchange_reference(Ref& slot, Ref value) {
  const Ref before = std::atomic_ref{slot}.exchange(value);
  *card_of(&slot) = Card::dirty;
  return before;
}

// Returns what the slot held.
inline Ref compare_and_exchange_reference(Ref& slot, Ref expected, Ref value) {
  if (std::atomic_ref{slot}.compare_exchange_strong(expected, value)) *card_of(&slot) = Card::dirty;
  return expected;
}

// Copies a stretch of an object that holds references into the heap. The ranges may overlap.
inline void move_references(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  std::memmove(to, from, bytes);
  Card* first = card_of(to);
  std::memset(first, static_cast<int>(Card::dirty), card_of(static_cast<std::byte*>(to) + bytes - 1) - first + 1);
}

}  // namespace insula::vm
