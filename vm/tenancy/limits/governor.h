#pragma once

#include <condition_variable>
#include <mutex>

#include "runtime/vm.h"
#include "tenancy/apps.h"

namespace insula::vm {

// The clock of tenancy: a native thread that meters CPU time and nudges the threads whose stop is due. It runs no Java
// and never waits for a pause, and it sleeps the longer the less there is to watch.
class Governor : Immovable {
 public:
  Governor(Vm& vm, Apps& apps) : vm_(vm), apps_(apps) {}

  // A limit has changed, or a stop has begun.
  void look_again();

 private:
  void run();
  Clock::duration refill_cpu_budgets(Clock::duration elapsed);
  bool nudge_threads();

  Vm& vm_;
  Apps& apps_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool has_changed_ = false;
  bool has_thread_ = false;
};

// At a poll: waits while the thread's payer is over its CPU budget, unless other tenants might then wait too.
void hold_back_if_throttled(Thread& self);

}  // namespace insula::vm
