#include "server/worker_pool.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace insula {

// Invariant: a task is queued only while no thread is idle.
struct WorkerPool::State : std::enable_shared_from_this<State> {
  enum class Limits { all, threads_only, none };

  struct Sleeper {
    std::condition_variable wake;
    Task task;
  };

  State(WorkerSettings settings, ThreadMain thread_main) : settings{settings}, thread_main{std::move(thread_main)} {}

  bool submit(Task task, Limits limits) {
    std::unique_lock lock{mutex};
    if (closed) return false;
    if (!idle.empty()) {
      const std::shared_ptr<Sleeper> sleeper = std::move(idle.back());
      idle.pop_back();
      sleeper->task = std::move(task);
      lock.unlock();
      sleeper->wake.notify_one();
      return true;
    }
    // A new thread takes its first task from the queue, as a busy one may be free before it is ready.
    const bool may_grow = working < settings.max || limits == Limits::none;
    if (!may_grow && limits == Limits::all && queue.size() >= settings.queue + starting) return false;
    if (may_grow && !start_thread() && working == 0) return false;
    if (limits == Limits::none) {
      queue.push_front(std::move(task));
    } else {
      queue.push_back(std::move(task));
    }
    return true;
  }

  bool start_thread() {
    try {
      std::thread{[self = shared_from_this()] { self->run_thread(); }}.detach();
    } catch (const std::system_error&) {
      return false;
    }
    ++starting;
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
    std::unique_lock lock{mutex};
    --starting;
    while (Task task = next_task(lock, self)) {
      lock.unlock();
      std::exchange(task, nullptr)();
      lock.lock();
    }
    --working;
  }

  Task next_task(std::unique_lock<std::mutex>& lock, const std::shared_ptr<Sleeper>& self) {
    if (!queue.empty()) {
      Task task = std::move(queue.front());
      queue.pop_front();
      return task;
    }
    idle.push_back(self);
    self->wake.wait_for(lock, settings.idle_time, [&] { return self->task || closed; });
    if (!self->task) std::erase(idle, self);
    return std::exchange(self->task, nullptr);
  }

  const WorkerSettings settings;
  const ThreadMain thread_main;

  std::mutex mutex;
  std::condition_variable thread_left;
  std::deque<Task> queue;
  std::vector<std::shared_ptr<Sleeper>> idle;
  unsigned starting = 0;  // have not yet looked at the queue
  unsigned working = 0;   // will take another task
  unsigned alive = 0;     // are inside thread_main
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
