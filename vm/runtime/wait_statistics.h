#pragma once

#include <cstdint>
#include <optional>

#include "support/futex.h"

namespace insula::vm {

// How often a thread has been blocked and has waited, and for how long while that was timed.
struct WaitStatistics {
  struct Tally {
    std::int64_t count = 0;
    Clock::duration time{};
    std::optional<Clock::time_point> since;  // during a timed wait

    void begin(bool is_timed) {
      ++count;
      if (is_timed) since = Clock::now();
    }
    void end() {
      time = total_time();
      since.reset();
    }
    Clock::duration total_time() const { return since ? time + (Clock::now() - *since) : time; }
  };

  Tally blocked;
  Tally waited;

  void restart_clocks() { *this = {{blocked.count}, {waited.count}}; }
};

}  // namespace insula::vm
