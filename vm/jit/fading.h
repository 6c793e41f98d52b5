// Shared code outlives the apps, so whatever it does for their starts and stops would add up, over redeploys, until all
// of it were compiled. Its counts are therefore halved for each version that retires: what only such work calls is
// compiled within a few versions or never, and the code cache stays level.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>

#include "model/arena.h"
#include "model/class.h"

namespace insula::vm::jit {

class Fading {
 public:
  void on_tenant_retired() { ++epoch_; }

  // How often the method's counts must be halved now. Nobody walks the methods: each catches up when a count of its
  // runs out. An app's own counts end with it, and never fade.
  unsigned take_halvings(Method& method) const {
    if (!method.holder->arena->tenant().is_system()) return 0;
    const std::uint16_t now = epoch_;
    const std::uint16_t missed = now - std::exchange(method.counted_epoch, now);
    return std::min<unsigned>(missed, 31);
  }

 private:
  std::atomic<std::uint16_t> epoch_{};
};

}  // namespace insula::vm::jit
