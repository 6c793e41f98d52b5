// The VM's tables stand at fixed low addresses, so that a class id is its class's address, a reference is an address
// shifted by 3, and compiled code reaches both, and the card table, without a base register.
//
//   0x0800'0000  card table   one byte for each 512 bytes below 32 GiB
//   0x1000'0000  shapes
//   0x3000'0000  code cache
//   0x4000'0000  heap         up to 32 GiB
#pragma once

#include <cstdint>

#include "support/units.h"

namespace insula::vm::address_space {

inline constexpr std::uintptr_t cards = 0x0800'0000;
inline constexpr std::uintptr_t shapes = 0x1000'0000;
inline constexpr std::uintptr_t code = 0x3000'0000;
inline constexpr std::uintptr_t heap = 0x4000'0000;
#ifdef __SANITIZE_ADDRESS__
inline constexpr std::uintptr_t end = 2 * GiB - 4 * MiB;  // the sanitizer's shadow starts just below 2 GiB
#else
inline constexpr std::uintptr_t end = 32 * GiB;
#endif

}  // namespace insula::vm::address_space
