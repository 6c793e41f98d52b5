#pragma once

#include <cstdint>
#include <string_view>

namespace insula::vm::opt {

// How two values compare. The first six stand in the order of the if instructions. For integers the last four are
// unsigned; for floating point they, and `ne`, are the ones that also hold if a value is NaN.
enum class Condition : std::uint8_t { eq, ne, lt, ge, gt, le, below, above_eq, above, below_eq };
inline constexpr std::string_view condition_names[] = {"eq", "ne",    "lt",       "ge",    "gt",
                                                       "le", "below", "above_eq", "above", "below_eq"};

constexpr Condition negated_for_integers(Condition condition) {
  return static_cast<Condition>(static_cast<int>(condition) ^ 1);
}

// Between "less" and "less or unordered", and likewise for the other orders.
constexpr Condition toggle_unordered(Condition condition) {
  if (condition < Condition::lt) return condition;
  return static_cast<Condition>(static_cast<int>(condition) + (condition < Condition::below ? 4 : -4));
}

// The same test with its operands swapped.
constexpr Condition mirrored(Condition condition) {
  using enum Condition;
  constexpr Condition mirrors[] = {eq, ne, gt, le, lt, ge, above, below_eq, below, above_eq};
  return mirrors[static_cast<int>(condition)];
}

// Two integers stand in one of five relations, by their signed and their unsigned order. A condition is a set of
// those, so implication is inclusion, and what several conditions say together is their intersection.
using Relations = std::uint8_t;

namespace relation {
inline constexpr Relations equal = 1;
inline constexpr Relations less_below = 2;
inline constexpr Relations less_above = 4;
inline constexpr Relations greater_below = 8;
inline constexpr Relations greater_above = 16;

inline constexpr Relations less = less_below | less_above;
inline constexpr Relations greater = greater_below | greater_above;
inline constexpr Relations below = less_below | greater_below;
inline constexpr Relations above = less_above | greater_above;
inline constexpr Relations same_sign = equal | less_below | greater_above;
inline constexpr Relations any = equal | less | greater;
}  // namespace relation

constexpr Relations relations_of(Condition condition) {
  constexpr Relations even[] = {relation::equal, relation::less, relation::greater, relation::below, relation::above};
  const Relations set = even[static_cast<int>(condition) / 2];
  return static_cast<int>(condition) % 2 == 0 ? set : relation::any & ~set;
}

constexpr Relations relation_between(std::int64_t a, std::int64_t b) {
  if (a == b) return relation::equal;
  const bool is_below = static_cast<std::uint64_t>(a) < static_cast<std::uint64_t>(b);
  return (a < b ? relation::less : relation::greater) & (is_below ? relation::below : relation::above);
}

}  // namespace insula::vm::opt
