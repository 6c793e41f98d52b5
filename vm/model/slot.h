#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "classfile/descriptor.h"
#include "model/object.h"

namespace insula::vm {

// A local, an operand, an argument or a result. A long or a double lies whole in the first of its two slots. Anything
// else lies in the low half, the small integers widened to int; the high half then means nothing.
struct Slot {
  std::uint64_t bits;

  template <class T>
  static Slot of(T value) {
    if constexpr (std::is_same_v<T, Object*>) {
      return of(encode(value));
    } else if constexpr (sizeof(T) == 8) {
      return {std::bit_cast<std::uint64_t>(value)};
    } else if constexpr (sizeof(T) == 4) {
      return {std::bit_cast<std::uint32_t>(value)};
    } else {
      return of(static_cast<std::int32_t>(value));
    }
  }

  template <class T>
  T as() const {
    if constexpr (std::is_same_v<T, Object*>) {
      return decode(as<Ref>());
    } else if constexpr (sizeof(T) == 8) {
      return std::bit_cast<T>(bits);
    } else if constexpr (sizeof(T) == 4) {
      return std::bit_cast<T>(static_cast<std::uint32_t>(bits));
    } else {
      return static_cast<T>(as<std::int32_t>());
    }
  }

  // For the collector, which updates a reference in place.
  Ref& ref() { return *reinterpret_cast<Ref*>(&bits); }
};

// Calls `action` with a zero of the C++ type that stores a value of `kind`, which is not void.
template <class Action>
[[gnu::always_inline]] inline decltype(auto) with_storage_type(Kind kind, Action&& action) {
  switch (kind) {
    case Kind::boolean:
      return action(std::uint8_t{});
    case Kind::char_:
      return action(char16_t{});
    case Kind::float_:
      return action(float{});
    case Kind::double_:
      return action(double{});
    case Kind::byte:
      return action(std::int8_t{});
    case Kind::short_:
      return action(std::int16_t{});
    case Kind::int_:
      return action(std::int32_t{});
    case Kind::long_:
      return action(std::int64_t{});
    default:
      return action(Ref{});
  }
}

}  // namespace insula::vm
