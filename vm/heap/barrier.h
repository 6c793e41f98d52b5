// The barriers, which all collectors share.
//
// After a reference is stored, the card that holds the slot is dirtied. While a concurrent marking runs, a reference
// that is overwritten, or read from a place that does not keep it alive, is also shaded: the marking then keeps all
// that was reachable when it began.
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

// Null needs no card, so its byte says whether a marking runs. That changes only while the world is stopped.
inline constexpr std::uintptr_t marking_flag = address_space::cards;
inline bool is_marking() { return *reinterpret_cast<const bool*>(marking_flag); }

// Only while a marking runs. Keeps every register, so that compiled code can call it from anywhere.
[[gnu::no_caller_saved_registers, gnu::target("general-regs-only")]] void shade(Ref ref) noexcept;

// For what is taken from a weak table or a weak field.
inline Ref keep_alive(Ref ref) {
  if (is_marking()) [[unlikely]]
    shade(ref);
  return ref;
}

// Whether the collector may clear that field: it is a referent or a cache.
inline bool is_weak_field(Object* object, std::size_t offset) {
  return object->shape().layout >= Shape::Layout::cache_holder && offset == object->shape().special_offset;
}

// For a field that may be a weak one.
inline Ref load_reference(Object* object, std::size_t offset) {
  const Ref value = std::atomic_ref{object->at<Ref>(offset)}.load(std::memory_order_acquire);
  if (is_marking() && is_weak_field(object, offset)) [[unlikely]]
    shade(value);
  return value;
}

// `slot` lies in the heap. The release order publishes a constructor's stores with the object.
inline void store_reference(Ref& slot, Ref value) {
  if (is_marking()) [[unlikely]]
    shade(slot);
  std::atomic_ref{slot}.store(value, std::memory_order_release);
  *card_of(&slot) = Card::dirty;
}

inline Ref exchange_reference(Ref& slot, Ref value) {
  const Ref before = std::atomic_ref{slot}.exchange(value);
  *card_of(&slot) = Card::dirty;
  return keep_alive(before);
}

// Returns what the slot held.
inline Ref compare_and_exchange_reference(Ref& slot, Ref expected, Ref value) {
  if (std::atomic_ref{slot}.compare_exchange_strong(expected, value)) *card_of(&slot) = Card::dirty;
  return keep_alive(expected);
}

// Copies fields of any kind into an object that has had no store yet.
inline void copy_into_new(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  std::memmove(to, from, bytes);
  Card* first = card_of(to);
  std::memset(first, static_cast<int>(Card::dirty), card_of(static_cast<std::byte*>(to) + bytes - 1) - first + 1);
}

// As `shade`, for what the elements of an array hold.
void shade_elements(std::span<const Ref> elements) noexcept;

// Copies elements into an array of references. The ranges may overlap.
inline void move_references(void* to, const void* from, std::size_t bytes) {
  if (is_marking()) [[unlikely]]
    shade_elements({static_cast<const Ref*>(to), bytes / sizeof(Ref)});
  copy_into_new(to, from, bytes);
}

}  // namespace insula::vm
