// Compiled code finds an interface among a class's tables without a search, as a rule:
//
//   | ItableIndex | InterfaceTable ... | one with no interface |
//                 ^ Class::itable
#pragma once

#include <array>
#include <cstdint>

#include "model/class.h"

namespace insula::vm {

struct ItableIndex {
  static constexpr unsigned hash_bits = 5;

  static constexpr std::size_t hash(ClassId interface) {
    return static_cast<std::uint32_t>(interface) * 0x9e37'79b9U >> (32 - hash_bits);
  }

  // By hash: the last table that a search for such an interface can pass over, or -1.
  std::array<std::int8_t, 1 << hash_bits> skipped;
};

}  // namespace insula::vm
