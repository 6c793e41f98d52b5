#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "config/settings.h"

namespace insula {

class EventLoop;

// Threads that are made on demand and leave when idle, down to none. The thread that went idle last is woken first,
// so a few stay hot and the rest time out.
class WorkerPool {
 public:
  using Task = std::function<void()>;  // must not throw

  // Every thread's body: prepares the thread, calls `work`, which returns when the thread is to leave, and cleans up.
  using ThreadMain = std::function<void(const std::function<void()>& work)>;

  // If tasks come from the callbacks of a `loop`, threads help it while they are many and short, and so fetch their
  // own.
  WorkerPool(WorkerSettings settings, ThreadMain thread_main, EventLoop* loop = nullptr);
  ~WorkerPool();  // closes the pool; a thread that is still in a task leaves after it

  // Returns false, and drops the task, if the queue is full or the pool is closed.
  [[nodiscard]] bool try_submit(Task task);
  // For work that was already accepted: ignores the queue's limit. Returns false if the pool is closed.
  bool submit(Task task);
  // For work that must run even if every worker is stuck: ignores the thread limit too.
  bool submit_urgent(Task task);

  // Refuses further tasks. Those that are queued still run.
  void close();
  // After close(): waits for every thread's `thread_main` to return. Returns false if some had not by `deadline`.
  bool join(std::chrono::steady_clock::time_point deadline);

  unsigned threads() const;

 private:
  struct State;
  std::shared_ptr<State> state_;  // shared with the threads, which may outlive the pool
};

}  // namespace insula
