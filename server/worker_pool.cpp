#include "server/worker_pool.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace insula {

// A wake-up costs more than a small request, so threads are called one at a time: a task calls a thread unless one is
// on its way, and a thread that takes a task calls the next if more are queued. Short tasks are thus drained by whoever
// is awake. Invariant: while a task is queued, a thread is on its way or no more may be had.
struct WorkerPool::State : std::enable_shared_from_this<State> {
  enum class Limits { all, threads_only, none };
  using Lock = std::unique_lock<std::mutex>;

  struct Sleeper {
    std::condition_variable wake;
    bool is_called = false;
  };

  State(WorkerSettings settings, ThreadMain thread_main) : settings{settings}, thread_main{std::move(thread_main)} {}

  bool submit(Task task, Limits limits) {
    Lock lock{mutex};
    if (closed) return false;
    const std::size_t busy = working - idle.size() - coming;
    if (limits == Limits::all && busy + queue.size() >= std::size_t{settings.max} + settings.queue) return false;
    const bool needs_own_thread = idle.empty() && coming == 0 && (working == 0 || limits == Limits::none);
    if (needs_own_thread && !start_thread() && working == 0) return false;
    if (limits == Limits::none) {
      queue.push_front(std::move(task));
      ++urgent;
    } else {
      queue.push_back(std::move(task));
    }
    call_thread_and_unlock(lock);
    return true;
  }

  void call_thread_and_unlock(Lock& lock) {
    std::shared_ptr<Sleeper> called;
    if (!queue.empty() && coming == 0) {
      if (!idle.empty()) {
        called = std::move(idle.back());
        idle.pop_back();
        called->is_called = true;
        ++coming;
      } else if (working < settings.max || urgent > 0) {
        start_thread();
      }
    }
    lock.unlock();
    if (called) called->wake.notify_one();
  }

  bool start_thread() {
    try {
      std::thread{[self = shared_from_this()] { self->run_thread(); }}.detach();
    } catch (const std::system_error&) {
      return false;
    }
    ++coming;
    ++working;
    ++alive;
    return true;
  }

  void run_thread() {
    thread_main([this] { work(); });
    const std::lock_guard lock{mutex};
    --alive;
    thread_left.notify_all();
  }

  void work() {
    const auto self = std::make_shared<Sleeper>();
    Lock lock{mutex};
    --coming;
    while (await_task(lock, self)) {
      Task task = std::move(queue.front());
      queue.pop_front();
      if (urgent > 0) --urgent;
      call_thread_and_unlock(lock);
      std::exchange(task, nullptr)();
      lock.lock();
    }
    --working;
  }

  bool await_task(Lock& lock, const std::shared_ptr<Sleeper>& self) {
    while (queue.empty()) {
      idle.push_back(self);
      self->wake.wait_for(lock, settings.idle_time, [&] { return self->is_called || closed; });
      if (!std::exchange(self->is_called, false)) {
        std::erase(idle, self);
        return !queue.empty();
      }
      --coming;
    }
    return true;
  }

  const WorkerSettings settings;
  const ThreadMain thread_main;

  std::mutex mutex;
  std::condition_variable thread_left;
  std::deque<Task> queue;
  std::vector<std::shared_ptr<Sleeper>> idle;
  unsigned urgent = 0;   // tasks at the front of the queue
  unsigned coming = 0;   // were started or called, and have not yet looked at the queue
  unsigned working = 0;  // will take another task
  unsigned alive = 0;    // are inside thread_main
  bool closed = false;
};

WorkerPool::WorkerPool(WorkerSettings settings, ThreadMain thread_main)
    : state_{std::make_shared<State>(settings, std::move(thread_main))} {}

WorkerPool::~WorkerPool() { close(); }

bool WorkerPool::try_submit(Task task) { return state_->submit(std::move(task), State::Limits::all); }
bool WorkerPool::submit(Task task) { return state_->submit(std::move(task), State::Limits::threads_only); }
bool WorkerPool::submit_urgent(Task task) { return state_->submit(std::move(task), State::Limits::none); }

void WorkerPool::close() {
  const std::lock_guard lock{state_->mutex};
  state_->closed = true;
  for (const auto& sleeper : state_->idle) sleeper->wake.notify_one();
}

bool WorkerPool::join(std::chrono::steady_clock::time_point deadline) {
  std::unique_lock lock{state_->mutex};
  return state_->thread_left.wait_until(lock, deadline, [&] { return state_->alive == 0; });
}

unsigned WorkerPool::threads() const {
  const std::lock_guard lock{state_->mutex};
  return state_->alive;
}

}  // namespace insula
