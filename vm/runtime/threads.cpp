#include "runtime/threads.h"

#include <unistd.h>

#include <algorithm>

#include "runtime/tenancy.h"

namespace insula::vm {
namespace {

std::uintptr_t lowest_stack_address() {
  pthread_attr_t attributes;
  INSULA_CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
  void* lowest = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return reinterpret_cast<std::uintptr_t>(lowest);
}

}  // namespace

Thread* Threads::add(Vm& vm, Tenant& tenant, bool is_daemon) {
  const std::lock_guard lock{mutex_};
  if (spare_.empty()) {
    if (by_lock_id_.size() == Mark::max_owner) return nullptr;
    spare_.push_back(by_lock_id_.emplace_back(std::make_unique<Thread>(vm, by_lock_id_.size() + 1)).get());
  }
  Thread& thread = *spare_.back();
  spare_.pop_back();
  thread.state_ = is_stopped_ ? Thread::stop_requested : 0;
  thread.status = ThreadStatus::runnable;
  thread.has_permit = thread.has_memory_fault = false;
  thread.waits = {};
  thread.buffer.taken = 0;
  thread.is_daemon = is_daemon;
  thread.is_internal = false;
  thread.jni_env.functions = vm.jni_functions;
  thread.hash_state = static_cast<std::uint32_t>(++started_) * 0x9e37'79b9U | 1;  // any seed but zero
  thread.tenant = &tenant;
  ++tenant.threads;
  if (vm.tenancy != nullptr) vm.tenancy->on_thread_added(thread);
  attached_.push_back(&thread);
  peak_ = std::max<std::uint64_t>(peak_, attached_.size());
  return &thread;
}

Thread* Threads::add_internal(Vm& vm) {
  Thread* thread = add(vm, vm.system_tenant, true);
  const std::lock_guard lock{mutex_};
  if (thread != nullptr) thread->is_internal = true;
  return thread;
}

void Threads::adopt(Thread& thread) {
  Thread::set_current(&thread);
  thread.native_thread = pthread_self();
  thread.native_id = gettid();
  thread.overflow_limit = lowest_stack_address() + Thread::stack_reserve;
  // A thread that native code has made may have no stack to spare.
  const std::uintptr_t room = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - thread.overflow_limit;
  thread.initializer_reserve = thread.vm.tenancy != nullptr ? std::min(Tenancy::initializer_reserve, room * 2 / 3) : 0;
  thread.overflow_limit += thread.initializer_reserve;
  thread.request_poll();  // the first poll sets the real limit
}

void Threads::remove(Thread& thread) {
  if (Thread::current() == &thread) Thread::set_current(nullptr);
  thread.vm.heap.retire(thread.buffer);
  thread.object = thread.exception = thread.sent_exception = Ref::null;
  thread.handles_top = thread.handles_base();

  const std::lock_guard lock{mutex_};
  if (thread.vm.tenancy != nullptr) thread.vm.tenancy->on_thread_removed(thread);
  --std::exchange(thread.tenant, nullptr)->threads;
  thread.native_id = 0;
  std::erase(attached_, &thread);
  spare_.push_back(&thread);
  thread.enter_safe_region();
  thread_ended_.notify_all();
}

Thread& Threads::with_lock_id(std::uint32_t lock_id) {
  const std::lock_guard lock{mutex_};
  return *by_lock_id_[lock_id - 1];
}

void Threads::for_each(FunctionRef<void(Thread&)> visit) {
  const std::lock_guard lock{mutex_};
  for (Thread* thread : attached_) visit(*thread);
}

void Threads::await_last_user_thread(Thread& self) {
  const SafeRegion waiting{self};
  std::unique_lock lock{mutex_};
  thread_ended_.wait(lock, [&] {
    return std::ranges::all_of(attached_, [&](const Thread* thread) { return thread == &self || thread->is_daemon; });
  });
}

void Threads::unless_paused(FunctionRef<void()> read) {
  if (const std::unique_lock lock{pause_mutex_, std::try_to_lock}) read();
}

ThreadCounts Threads::counts() {
  const std::lock_guard lock{mutex_};
  ThreadCounts counts{.peak = peak_, .started = started_};
  for (const Thread* thread : attached_) {
    if (thread->is_internal) continue;
    ++counts.current;
    if (thread->is_daemon) ++counts.daemon;
    switch (thread->status.load(std::memory_order_relaxed)) {
      case ThreadStatus::blocked:
        ++counts.blocked;
        break;
      case ThreadStatus::waiting:
      case ThreadStatus::parked:
        ++counts.waiting;
        break;
      case ThreadStatus::sleeping:
      case ThreadStatus::timed_waiting:
      case ThreadStatus::timed_parked:
        ++counts.timed_waiting;
        break;
      default:
        ++counts.runnable;
    }
  }
  return counts;
}

void Threads::reset_peak() {
  const std::lock_guard lock{mutex_};
  peak_ = attached_.size();
}

Clock::time_point Threads::stop_others(Thread& self) {
  {
    const SafeRegion queueing{self};
    pause_mutex_.lock();
  }
  const Clock::time_point since = Clock::now();
  std::vector<Thread*> running;
  {
    const std::lock_guard lock{mutex_};
    is_stopped_ = true;
    for (Thread* thread : attached_) {
      if (thread == &self || (thread->state_.fetch_or(Thread::stop_requested) & Thread::running) == 0) continue;
      thread->request_poll();
      running.push_back(thread);
    }
  }
  // Without the mutex, which a running thread may need on its way to a safepoint.
  for (Thread* thread : running) {
    while (thread->is_running()) futex_wait(thread->state_, Thread::running | Thread::stop_requested);
  }
  return since;
}

void Threads::resume_others() {
  {
    const std::lock_guard lock{mutex_};
    is_stopped_ = false;
    for (Thread* thread : attached_) {
      if ((thread->state_.exchange(thread->state_ & Thread::running) & Thread::held_up) != 0)
        futex_wake_all(thread->state_);
    }
  }
  pause_mutex_.unlock();
}

StopTheWorld::StopTheWorld(Thread& self) : threads_(self.vm.threads), since_(threads_.stop_others(self)) {}

StopTheWorld::~StopTheWorld() { threads_.resume_others(); }

}  // namespace insula::vm
