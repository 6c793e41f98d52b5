#include "runtime/collector_thread.h"

#include <pthread.h>

#include <system_error>
#include <thread>

#include "runtime/vm.h"

namespace insula::vm {
namespace {

// It is in the running state while it works, so a pause waits for the end of its step.
[[noreturn]] void do_chores(Thread& self) {
  pthread_setname_np(pthread_self(), "insula-gc");
  Threads::adopt(self);
  const RunningRegion running{self};
  Heap& heap = self.vm.heap;
  for (Deadline next_check = Clock::now() + Heap::idle_period;;) {
    self.wait_until(next_check, [&] { return heap.next_chore() != Chore::none; });
    self.yield_to_pause();
    const Clock::time_point now = Clock::now();
    if (now >= next_check) {
      heap.check_for_idleness();
      next_check = now + Heap::idle_period;
    }
    if (const Chore chore = heap.next_chore(); chore == Chore::work_concurrently) {
      heap.work_concurrently();
    } else if (chore == Chore::work_in_pause) {
      pause_for_chore(self);
      // Pauses that follow each other at once would be one long one to the program.
      const Clock::time_point end = Clock::now();
      self.wait_until(end + (end - now), [&] { return heap.next_chore() != Chore::work_in_pause; });
    }
  }
}

bool start_collector_thread(Vm& vm) {
  static std::mutex starting;
  const std::lock_guard lock{starting};
  if (vm.collector_thread != nullptr) return true;
  Thread* const thread = vm.threads.add_internal(vm);
  if (thread == nullptr) return false;
  try {
    std::thread{do_chores, std::ref(*thread)}.detach();
  } catch (const std::system_error&) {
    vm.threads.remove(*thread);
    return false;
  }
  vm.collector_thread = thread;
  return true;
}

}  // namespace

bool wake_collector_thread(Vm& vm) {
  if (vm.collector_thread == nullptr && !start_collector_thread(vm)) return false;
  vm.collector_thread.load()->wake();
  return true;
}

}  // namespace insula::vm
