// Has the kernel back free regions with memory before a pause copies into them, as a page fault takes longer than
// filling the page. It changes no byte, so it needs no part in pauses or locks, and may come too late without harm.
#pragma once

#include <condition_variable>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "support/scoped.h"

namespace insula::vm {

class Prefaulter : Immovable {
 public:
  using Range = std::span<std::byte>;

  // Replaces what was still to do. The last range comes first.
  void populate(std::vector<Range> ranges);

 private:
  void serve(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::vector<Range> ranges_;
  std::jthread thread_;  // started at first need
};

}  // namespace insula::vm
