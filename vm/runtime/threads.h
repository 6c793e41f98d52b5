#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "insula/vm.h"
#include "runtime/thread.h"

namespace insula::vm {

// The attached threads, and the pauses that stop them.
class Threads : Immovable {
 public:
  // A thread in the safe state that no native thread runs yet; null if the lock ids are used up.
  Thread* add(Vm& vm, Tenant& tenant, bool is_daemon);
  // The same for a daemon of the VM's own that runs no Java, and is left out of the counts.
  Thread* add_internal(Vm& vm);
  // Makes `thread` the calling native thread's.
  static void adopt(Thread& thread);
  // `thread` is the calling thread, which is running, or one that was never adopted.
  void remove(Thread& thread);

  Thread& with_lock_id(std::uint32_t lock_id);

  // `visit` must not reach a safepoint. Outside a pause it may read only what is atomic or constant, and `object`.
  void for_each(FunctionRef<void(Thread&)> visit);

  // Returns once no other thread keeps the program from ending.
  void await_last_user_thread(Thread& self);

  // For threads that are not attached: runs `read`, which may look at the heap, unless a pause is under way.
  void unless_paused(FunctionRef<void()> read);

  ThreadCounts counts();
  void reset_peak();

 private:
  friend class StopTheWorld;

  Clock::time_point stop_others(Thread& self);
  void resume_others();

  std::mutex pause_mutex_;  // held for the length of a pause; taken in a safe region
  std::mutex mutex_;        // guards the rest
  std::condition_variable thread_ended_;
  bool is_stopped_ = false;
  std::vector<std::unique_ptr<Thread>> by_lock_id_;
  std::vector<Thread*> attached_;
  std::vector<Thread*> spare_;
  std::uint64_t peak_ = 0;
  std::uint64_t started_ = 0;
};

// While it lives, every other thread is in a safe region. Opening it is a safepoint.
class StopTheWorld : Immovable {
 public:
  explicit StopTheWorld(Thread& self);
  ~StopTheWorld();

  // When the first thread was asked to stop.
  Clock::time_point since() const { return since_; }

 private:
  Threads& threads_;
  Clock::time_point since_;
};

}  // namespace insula::vm
