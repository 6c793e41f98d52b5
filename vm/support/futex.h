#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace insula::vm {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;
inline constexpr Deadline never = Deadline::max();

// Saturates at `never`: Java's time-outs go up to Long.MAX_VALUE in any unit.
template <class Duration>
Deadline deadline_after(Duration delay) {
  const Deadline now = Clock::now();
  return delay >= std::chrono::duration_cast<Duration>(never - now) ? never : now + delay;
}

// Sleeps while `word` holds `expected`. May return for no reason.
void futex_wait(const std::atomic<std::uint32_t>& word, std::uint32_t expected, Deadline deadline = never);
void futex_wake_one(const std::atomic<std::uint32_t>& word);
void futex_wake_all(const std::atomic<std::uint32_t>& word);

}  // namespace insula::vm
