#include "tenancy/supervision.h"

#include "jdk/diagnostics/thread_snapshot.h"
#include "jdk/java_threads.h"
#include "runtime/exceptions.h"
#include "runtime/vm.h"

namespace insula::vm {

void charge_cpu(Thread& thread) {
  const std::int64_t now = cpu_time_of(thread).count();
  std::int64_t charged = thread.supervision->cpu_charged;
  if (now <= charged || !thread.supervision->cpu_charged.compare_exchange_strong(charged, now)) return;
  if (const std::shared_ptr<App> payer = thread.supervision->payer) payer->cpu_nanoseconds += now - charged;
}

void change_payer(Thread& thread, App* payer) {
  if (payer == payer_of(thread)) return;
  charge_cpu(thread);
  thread.change_tenant(payer != nullptr ? *payer : thread.vm.system_tenant);
  thread.supervision->payer = payer != nullptr ? payer->shared_from_this() : nullptr;
}

void change_owner(Thread& thread, App* owner) {
  if (owner != nullptr) ++owner->owned_threads;
  if (App* before = thread.supervision->owner.exchange(owner)) --before->owned_threads;
}

bool nap_until(Thread& self, Deadline deadline, FunctionRef<bool()> done) {
  constexpr std::chrono::milliseconds nap{3};
  while (!done()) {
    if (Clock::now() >= deadline) return false;
    self.wait_until(deadline_after(nap), [] { return false; });
    self.check_stack();
  }
  return true;
}

bool run_attached(Vm& vm, const char* name, FunctionRef<void(Thread&)> work) {
  Thread* self = attach_thread(vm, name, {}, true);
  if (self == nullptr) return false;
  self->leave_safe_region();
  catch_pending([&] {
    const HandleScope scope{*self};
    const Shelter shelter{*self};
    work(*self);
  });
  detach_thread(*self);
  return true;
}

}  // namespace insula::vm
