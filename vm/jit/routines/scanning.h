// Loops over elements, many at a time.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

namespace insula::vm::jit {

template <class T>
T load_unaligned(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

// The index of the first of `count` elements that differ, or `count`.
template <class T>
std::size_t first_difference(const T* left, const T* right, std::size_t count) {
  constexpr std::size_t per_word = sizeof(std::uint64_t) / sizeof(T);
  constexpr std::size_t per_block = 32 * per_word;
  std::size_t at = 0;
  while (count - at > per_block && std::memcmp(left + at, right + at, per_block * sizeof(T)) == 0) at += per_block;
  for (; at + per_word <= count; at += per_word) {
    const std::uint64_t bits = load_unaligned<std::uint64_t>(left + at) ^ load_unaligned<std::uint64_t>(right + at);
    if (bits != 0) return at + std::countr_zero(bits) / (8 * sizeof(T));
  }
  while (at < count && left[at] == right[at]) ++at;
  return at;
}

// What `hash = 31 * hash + element` comes to. Four elements a step shorten the chain of multiplications.
template <class T>
std::int32_t polynomial_hash(std::int32_t hash, std::span<T> elements) {
  std::size_t at = 0;
  for (; at + 4 <= elements.size(); at += 4) {
    hash = 31 * 31 * 31 * 31 * hash + 31 * 31 * 31 * elements[at] + 31 * 31 * elements[at + 1] + 31 * elements[at + 2] +
           elements[at + 3];
  }
  for (; at < elements.size(); ++at) hash = 31 * hash + elements[at];
  return hash;
}

}  // namespace insula::vm::jit
