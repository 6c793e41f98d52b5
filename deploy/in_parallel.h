#pragma once

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "insula/vm.h"

namespace insula {

// Calls `start`, which must not throw, for each of `apps`. Starting apps wait for databases as much as they compute, so
// there are more threads than cores.
template <class App, class Start>
void start_in_parallel(const std::vector<App>& apps, Start start) {
  std::atomic<std::size_t> next = 0;
  const auto start_some = [&] {
    for (std::size_t i = next++; i < apps.size(); i = next++) start(apps[i]);
  };
  const std::size_t threads = std::min<std::size_t>(2 * std::max(vm::usable_processors(), 2U), apps.size());
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < threads) helpers.emplace_back(start_some);
  start_some();
}

}  // namespace insula
