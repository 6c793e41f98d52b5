// What Java asks about the machine.
#pragma once

#include <chrono>
#include <cstdint>

#include "support/futex.h"

namespace insula::vm {

inline std::int64_t monotonic_nanoseconds() {
  return std::chrono::nanoseconds{Clock::now().time_since_epoch()}.count();
}

inline std::int64_t epoch_nanoseconds() {
  return std::chrono::nanoseconds{std::chrono::system_clock::now().time_since_epoch()}.count();
}

}  // namespace insula::vm
