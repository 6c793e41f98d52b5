// Java's arithmetic where it differs from C++'s. The VM is compiled with wrapping signed overflow.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace insula::vm::java {

// The divisor is not zero. MIN_VALUE / -1 would trap.
inline constexpr auto divide = []<std::integral T>(T a, T b) -> T { return b == -1 ? -a : a / b; };
inline constexpr auto remainder = []<class T>(T a, T b) -> T {
  if constexpr (std::integral<T>) {
    return b == -1 ? 0 : a % b;
  } else {
    return std::fmod(a, b);
  }
};

template <class T>
constexpr int shift_distance(std::int32_t count) {
  return count & (8 * sizeof(T) - 1);
}
inline constexpr auto shift_left = []<class T>(T a, std::int32_t count) -> T { return a << shift_distance<T>(count); };
inline constexpr auto shift_right = []<class T>(T a, std::int32_t count) -> T { return a >> shift_distance<T>(count); };
inline constexpr auto shift_right_unsigned = []<class T>(T a, std::int32_t count) -> T {
  return static_cast<std::make_unsigned_t<T>>(a) >> shift_distance<T>(count);
};

// -1, 0 or 1; `unordered` if either is NaN.
template <std::int32_t unordered>
inline constexpr auto compare = []<class T>(T a, T b) -> std::int32_t {
  return a < b ? -1 : a > b ? 1 : a == b ? 0 : unordered;
};

// C gives 1 for one to the power of NaN, and for plus or minus one to an infinite power.
inline double power(double base, double exponent) {
  if (exponent == 2) return base * base;
  if (std::fabs(base) == 1 && !std::isfinite(exponent)) return std::numeric_limits<double>::quiet_NaN();
  return std::pow(base, exponent);
}

// JLS 5.1.3: from floating point to an integer, NaN gives zero and the rest saturates.
template <class To>
inline constexpr auto convert = []<class From>(From value) -> To {
  if constexpr (std::floating_point<From> && std::integral<To>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
  }
  return static_cast<To>(value);
};

}  // namespace insula::vm::java
