// A thread has an owner, whose end is its own, and a payer, which is charged for what it does and whose JDK state it
// sees. They differ for a thread of the system that has an app's context loader, and in an initializer.
#pragma once

#include <atomic>
#include <memory>

#include "runtime/thread.h"
#include "tenancy/app.h"

namespace insula::vm {

// How far a stop has got. The thread's own.
struct StopProgress {
  Deadline next_interrupt{};
  Deadline spares_foreign_code_until{};
  bool has_begun = false;
  bool has_thrown = false;
  bool is_unwinding = false;
};

// Null stands for the system. An app is released only in a pause and under the lock of Threads, so the plain pointers
// are good for a running thread until its next safepoint, and inside Threads::for_each.
struct Supervision {
  std::atomic<App*> owner{};
  std::atomic<std::shared_ptr<App>> payer;  // Thread::tenant, for those who have neither guarantee
  std::atomic<App*> evicted_from{};         // a stopped app, not its owner, whose code it was found in
  std::atomic<Deadline> work_deadline{never};
  std::atomic<std::int64_t> cpu_charged{};  // nanoseconds
  std::atomic<Deadline> held_back_since{never};
  std::atomic<bool> was_kicked{};  // out of a system call
  unsigned shelters = 0;
  StopProgress stop;
};

inline App* payer_of(const Thread& self) { return App::of(*self.tenant); }
inline bool is_sheltered(const Thread& self) { return self.supervision->shelters != 0; }

// Charges the payer for the CPU time that the thread has used since the last call.
void charge_cpu(Thread& thread);

// For the calling thread, or in a stopped world.
void change_payer(Thread& thread, App* payer);
void change_owner(Thread& thread, App* owner);

// While it lives the thread is not stopped, held back or refused memory.
class Shelter : Immovable {
 public:
  explicit Shelter(Thread& self) : self_(self) { ++self.supervision->shelters; }
  ~Shelter() { --self_.supervision->shelters; }

 private:
  Thread& self_;
};

class PayingAs : Immovable {
 public:
  PayingAs(Thread& self, App* payer) : self_(self), before_(self.supervision->payer) { change_payer(self, payer); }
  ~PayingAs() { change_payer(self_, before_ && !before_->is_released ? before_.get() : nullptr); }

 private:
  Thread& self_;
  const std::shared_ptr<App> before_;
};

// Waits in short naps until `done` holds or `deadline` passes. Throws what a poll throws.
bool nap_until(Thread& self, Deadline deadline, FunctionRef<bool()> done);

// Runs `work` on the calling native thread, which becomes a running Java thread of the system for that long.
// False if the heap has no room for that.
bool run_attached(Vm& vm, const char* name, FunctionRef<void(Thread&)> work);

}  // namespace insula::vm
