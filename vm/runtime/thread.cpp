#include "runtime/thread.h"

#include "runtime/collection.h"
#include "runtime/exceptions.h"
#include "runtime/tenancy.h"
#include "runtime/vm.h"

namespace insula::vm {
namespace {

thread_local Thread* calling_thread = nullptr;

}  // namespace

Thread* Thread::current() { return calling_thread; }

void Thread::set_current(Thread* thread) { calling_thread = thread; }

void Thread::poll(const void* stack_pointer) {
  // Lowered before the requests are read, so that one which comes later raises it again.
  if (vm.options.collect_every == 0) stack_limit = overflow_limit;
  yield_to_pause();
  stress_collector(*this);

  const HandleScope scope{*this};
  if (sent_exception != Ref::null) raise(*this, handle(std::exchange(sent_exception, Ref::null)));
  if (has_memory_fault.exchange(false)) raise(*this, error::internal, "a mapped file was cut short while in use");
  if (reinterpret_cast<std::uintptr_t>(stack_pointer) < overflow_limit) raise_stack_overflow(*this);
  if (vm.tenancy != nullptr) vm.tenancy->at_poll(*this);
}

void Thread::yield_to_pause() {
  if ((state_ & stop_requested) != 0) const SafeRegion paused{*this};
}

void Thread::await_end_of_pause() {
  for (std::uint32_t seen = 0; !state_.compare_exchange_strong(seen, running); seen = 0) {
    if (state_.compare_exchange_strong(seen, seen | held_up)) futex_wait(state_, seen | held_up);
  }
}

bool Thread::wait_until(Deadline deadline, FunctionRef<bool()> done) {
  while (true) {
    std::uint32_t seen = wakeups_;
    if (vm.tenancy != nullptr) vm.tenancy->while_waiting(*this);
    if (done()) return true;
    if (deadline != never && Clock::now() >= deadline) return false;
    const SafeRegion asleep{*this};
    if (wakeups_.compare_exchange_strong(seen, seen | 1)) {
      futex_wait(wakeups_, seen | 1, deadline);
      wakeups_ &= ~1U;
    }
  }
}

void Thread::wake() {
  if ((wakeups_.fetch_add(2) & 1) != 0) futex_wake_one(wakeups_);
}

void Thread::change_tenant(Tenant& to) {
  vm.heap.retire(buffer);
  ++to.threads;
  --std::exchange(tenant, &to)->threads;
}

void Thread::set_status(ThreadStatus new_status) {
  waits.blocked.end();
  waits.waited.end();
  if (new_status != ThreadStatus::runnable) {
    (new_status == ThreadStatus::blocked ? waits.blocked : waits.waited).begin(vm.times_waits);
  }
  status.store(new_status, std::memory_order_relaxed);
  if (const Handle thread{&object}) thread.set(vm.known.thread_status, static_cast<std::int32_t>(new_status));
}

bool Thread::is_interrupted() const {
  return object != Ref::null && decode(object)->at<std::atomic<bool>>(vm.known.thread_interrupted.offset);
}

void Thread::check_interrupt(std::string_view message) {
  if (!is_interrupted()) return;
  Handle{&object}.set(vm.known.thread_interrupted, false);
  raise(*this, error::interrupted, message);
}

}  // namespace insula::vm
