// The threads that share the work of a pause. Worker 0 is the thread that collects; the others start at first need.
// Nobody waits for a helper that has not begun, so a busy machine costs a pause no more than the help.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "heap/phases/work_stack.h"
#include "support/function_ref.h"

namespace insula::vm {

class Workers : Immovable {
 public:
  Workers(unsigned count, std::size_t heap_size);
  ~Workers();

  unsigned count() const { return stacks_.size(); }
  WorkStack& stack(unsigned worker) { return stacks_[worker]; }

  // Calls `work` once for each index below `end`.
  void for_each_index(std::size_t end, FunctionRef<void(std::size_t)> work);

  // With `shares` all workers, else only the first, call `begin`, and then `drain` whenever they have stolen work,
  // until none has any. Both empty the worker's stack. The call of worker 0 alone must be enough to find all the work.
  void trace(bool shares, FunctionRef<void(unsigned)> begin, FunctionRef<void(unsigned)> drain);

  void trim_stacks();

 private:
  using Job = FunctionRef<void(unsigned worker)>;

  void run(bool shares, Job job);
  void start_helpers();
  void help(unsigned worker);
  bool steal(unsigned worker, std::atomic<unsigned>& tracing);

  std::deque<WorkStack> stacks_;
  std::vector<std::thread> helpers_;
  std::atomic<unsigned> helping_{};

  std::mutex mutex_;  // guards the rest
  std::condition_variable posted_;
  const Job* job_ = nullptr;  // null once it is too late to join
  std::uint64_t jobs_posted_ = 0;
  bool is_ending_ = false;
};

}  // namespace insula::vm
