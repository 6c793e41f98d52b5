// What threads are doing and which locks they hold, as of one pause. Nothing here allocates in the heap or runs Java,
// so it works when the heap is full. The handles lie in the caller's scope, and keep the stacks' classes alive.
#pragma once

#include <chrono>
#include <span>
#include <vector>

#include "runtime/threads.h"

namespace insula::vm {

struct HeldMonitor {
  Handle object;
  std::int32_t depth;  // of the call that locked it, or -1 if that is not known
};

struct ThreadSnapshot {
  Thread* thread;  // only to be followed during the pause
  Handle java_thread;
  ThreadStatus status;
  WaitStatistics waits;
  bool is_in_native;
  std::vector<Activation> calls;
  Handle awaited;  // the monitor that it is blocked on or waiting in, or what it is parked for
  Handle awaited_owner;
  std::vector<HeldMonitor> monitors;
  std::vector<Handle> synchronizers;

  bool is_parked() const { return status == ThreadStatus::parked || status == ThreadStatus::timed_parked; }
};

struct SnapshotRequest {
  std::size_t max_depth = SIZE_MAX;
  bool with_monitors = false;
  bool with_synchronizers = false;  // walks the whole heap
};

std::vector<ThreadSnapshot> snapshot_threads(Thread& self, const StopTheWorld& pause, const SnapshotRequest& request);

// In each cycle a thread waits for a lock of the next one.
using Deadlock = std::vector<const ThreadSnapshot*>;
enum class DeadlockKinds : bool { monitors, monitors_and_synchronizers };
std::vector<Deadlock> find_deadlocks(std::span<const ThreadSnapshot> threads, DeadlockKinds kinds);

// For an attached thread, which stays attached meanwhile.
std::chrono::nanoseconds cpu_time_of(const Thread& thread);

}  // namespace insula::vm
