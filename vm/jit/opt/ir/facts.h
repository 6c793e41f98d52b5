#pragma once

#include <algorithm>
#include <cstdint>

#include "model/class.h"

namespace insula::vm::opt {

// The values that an int may have.
struct Range {
  std::int32_t low = INT32_MIN;
  std::int32_t high = INT32_MAX;

  // Every int, if the bounds have overflowed.
  static Range between(std::int64_t low, std::int64_t high) {
    if (low < INT32_MIN || high > INT32_MAX) return {};
    return {static_cast<std::int32_t>(low), static_cast<std::int32_t>(high)};
  }
  static Range of(Kind kind);

  bool contains(Range other) const { return low <= other.low && other.high <= high; }
  Range intersection(Range other) const { return {std::max(low, other.low), std::min(high, other.high)}; }
  bool operator==(const Range&) const = default;
};

// What holds of a value wherever it can be used.
struct Facts {
  // The object's class or a superclass of it; of a class id, the class itself or a superclass. Never an interface, nor
  // an inexact array of one, as the verifier does not vouch for those.
  Class* klass = nullptr;
  bool is_exact = false;
  bool is_non_null = false;
  Range range;

  // Of a reference that is null or can be assigned to `type`.
  static Facts instance_of(Class* type);
  static Facts exactly(Class& klass) { return {&klass, true, true}; }

  bool is_instance_of(const Class& type) const { return klass != nullptr && klass->is_subtype_of(type); }
  // Whether no object can meet both.
  bool excludes(const Facts& other) const;
  bool implies(const Facts& other) const;

  // Of a value that meets both, and of one that meets either.
  Facts both(const Facts& other) const;
  Facts either(const Facts& other) const;

  bool operator==(const Facts&) const = default;
};

}  // namespace insula::vm::opt
