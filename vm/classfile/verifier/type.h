#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "classfile/bytecode.h"

namespace insula::vm {

// A verification type (JVMS 4.10.1.2), in one word:
//
//   31         12 11          4 3     0
//   |   payload  |  dimensions | sort |
class Type {
 public:
  enum class Sort : std::uint8_t {
    top,
    int_,
    float_,
    long_,
    double_,
    upper_half,      // the second slot of a long or a double
    return_address,  // FlowGraph knows which
    uninitialized_this,
    uninitialized,  // payload: where its `new` stands
    null,
    named,   // payload: the class, or an array's element: a primitive's Kind, or the number of a name
    either,  // payload: the number of a set of named types; what inference makes of differing ones
  };
  static constexpr std::uint32_t max_payload = (1U << 20) - 1;

  constexpr Type() = default;
  constexpr Type(Sort sort, std::uint32_t payload = 0, unsigned dimensions = 0)
      : bits_(payload << 12 | dimensions << 4 | static_cast<unsigned>(sort)) {}

  static constexpr Type array_of(Kind primitive) { return {Sort::named, static_cast<std::uint32_t>(primitive), 1}; }
  // Takes I, J, F and D, and the letters of the small integers.
  static constexpr Type of_letter(char letter) {
    if (letter == 'J') return Sort::long_;
    if (letter == 'D') return Sort::double_;
    return letter == 'F' ? Sort::float_ : Sort::int_;
  }

  constexpr Sort sort() const { return static_cast<Sort>(bits_ & 15); }
  constexpr unsigned dimensions() const { return bits_ >> 4 & 255; }
  constexpr std::uint32_t payload() const { return bits_ >> 12; }
  constexpr std::uint32_t bits() const { return bits_; }

  constexpr bool is_wide() const { return sort() == Sort::long_ || sort() == Sort::double_; }
  constexpr bool is_reference() const { return sort() >= Sort::uninitialized_this; }
  constexpr bool is_initialized_reference() const { return sort() >= Sort::null; }
  constexpr bool is_array() const { return dimensions() > 0; }
  constexpr bool has_primitive_elements() const { return payload() < primitive_kinds; }
  constexpr bool is_array_of_references() const { return dimensions() > (has_primitive_elements() ? 1 : 0); }
  constexpr Type with_dimensions(unsigned count) const { return {Sort::named, payload(), count}; }

  constexpr auto operator<=>(const Type&) const = default;

 private:
  std::uint32_t bits_ = 0;
};

// Appends a type with both of its slots.
inline void append_slots(std::vector<Type>& slots, Type type) {
  slots.push_back(type);
  if (type.is_wide()) slots.emplace_back(Type::Sort::upper_half);
}

struct TypeFrame {
  std::vector<Type> locals;  // those past its end are top
  std::vector<Type> stack;
  bool this_is_uninitialized = false;

  Type local(std::size_t index) const { return index < locals.size() ? locals[index] : Type{}; }
};

}  // namespace insula::vm
