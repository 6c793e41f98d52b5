#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>

#include "runtime/vm.h"
#include "tenancy/apps.h"
#include "tenancy/limits/governor.h"

namespace insula::vm {

// Takes retired apps through ever firmer attempts until they are gone, on a thread that exists only meanwhile.
class Unloader : Immovable {
 public:
  Unloader(Vm& vm, Apps& apps, Governor& governor) : vm_(vm), apps_(apps), governor_(governor) {}

  void retire(std::shared_ptr<App> app, std::function<void()> on_unloaded);

  // A full collection, and every attempt that is left without the waits between them.
  void hurry(Thread& self);

  std::vector<Leak> leaks() const;

 private:
  struct Retired {
    std::shared_ptr<App> app;
    std::function<void()> on_unloaded;
    std::size_t attempts = 0;
    Deadline due;
    bool is_reported = false;
  };
  using Batch = std::vector<Retired*>;

  void run();
  Batch due_by(Deadline time);
  void attempt(Thread& self, const Batch& batch, bool is_hurried);
  void cut_loose(Thread& self, const Batch& batch);
  void hollow_out(Thread& self, const Batch& batch);
  void release_unloaded(Thread& self);
  void report(const App& app, Leak leak);
  std::unique_lock<std::mutex> take_turn(Thread& self);

  Vm& vm_;
  Apps& apps_;
  Governor& governor_;
  std::mutex turn_;  // held for an attempt, and taken in a safe region. Only its holder removes from `retired_`

  mutable std::mutex mutex_;  // guards the rest
  std::condition_variable has_retired_;
  std::list<Retired> retired_;
  std::deque<std::pair<TenantId, Leak>> leaks_;
  bool has_thread_ = false;
};

}  // namespace insula::vm
