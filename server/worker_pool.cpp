#include "server/worker_pool.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "server/http/event_loop.h"

namespace insula {
namespace {

// Whether tasks come so fast and end so soon that handing them from thread to thread is a large part of their cost.
class Pace {
 public:
  using Clock = std::chrono::steady_clock;

  void record(Clock::time_point began, Clock::time_point ended) {
    average_in(length_, ended - began, short_task);
    average_in(gap_, ended - std::exchange(last_end_, ended), short_gap);
  }

  bool is_brisk() const { return length_ < short_task && gap_ < short_gap; }

 private:
  static constexpr Clock::duration short_task = std::chrono::microseconds{30};  // a hand-over takes about 4
  static constexpr Clock::duration short_gap = std::chrono::microseconds{100};

  // One task that lost its core does not tip the average; one in ten that blocks does.
  static void average_in(Clock::duration& average, Clock::duration sample, Clock::duration limit) {
    average += (std::min(sample, 8 * limit) - average) / 32;
  }

  Clock::duration length_ = 2 * short_task;
  Clock::duration gap_ = 2 * short_gap;
  Clock::time_point last_end_;
};

}  // namespace

// A wake-up costs more than a small request, so threads are called one at a time: a task calls a thread unless one is
// on its way, and a thread that takes a task calls the next if more are queued. Short tasks are thus drained by whoever
// is awake. At a brisk pace a thread that finds the queue empty helps the loop, and is itself on its way for the task
// that it submits there. Invariant: while a task is queued, a thread is on its way or no more may be had.
struct WorkerPool::State : std::enable_shared_from_this<State> {
  enum class Limits { all, threads_only, none };
  using Lock = std::unique_lock<std::mutex>;

  struct Sleeper {
    std::condition_variable wake;
    bool is_called = false;
  };

  State(WorkerSettings settings, ThreadMain thread_main, EventLoop* loop)
      : settings{settings}, thread_main{std::move(thread_main)}, loop{loop} {}

  bool submit(Task task, Limits limits) {
    Lock lock{mutex};
    if (closed) return false;
    const std::size_t busy = working - idle.size() - coming;
    if (limits == Limits::all && busy + queue.size() >= std::size_t{settings.max} + settings.queue) return false;
    if (fetching_for == this) {
      fetching_for = nullptr;
      ++coming;
    }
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
    std::unique_ptr<EventLoop::Helper> helper;
    while (fetch_task(lock, helper) || await_task(lock, self)) {
      Task task = std::move(queue.front());
      queue.pop_front();
      if (urgent > 0) --urgent;
      call_thread_and_unlock(lock);
      const Pace::Clock::time_point began = Pace::Clock::now();
      std::exchange(task, nullptr)();
      const Pace::Clock::time_point ended = Pace::Clock::now();
      lock.lock();
      pace.record(began, ended);
    }
    --working;
  }

  // Whether the queue has a task. If not, the thread has ceased to help.
  bool fetch_task(Lock& lock, std::unique_ptr<EventLoop::Helper>& helper) {
    constexpr int max_tries = 4;  // the thread is not to spend its app's time on the traffic of others
    const bool may_help = loop != nullptr && !closed && pace.is_brisk();
    if (may_help && !helper && queue.empty()) helper = EventLoop::Helper::join(*loop);
    for (int tries = 0; may_help && helper && queue.empty() && tries < max_tries; ++tries) {
      lock.unlock();
      fetching_for = this;
      const bool ran = helper->run_one();
      lock.lock();
      if (std::exchange(fetching_for, nullptr) == nullptr) --coming;
      if (!ran) break;
    }
    if (!may_help || queue.empty()) helper.reset();
    return !queue.empty();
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
  EventLoop* const loop;
  static inline thread_local const State* fetching_for = nullptr;  // until this thread has submitted a task

  std::mutex mutex;
  std::condition_variable thread_left;
  std::deque<Task> queue;
  std::vector<std::shared_ptr<Sleeper>> idle;
  unsigned urgent = 0;   // tasks at the front of the queue
  unsigned coming = 0;   // were started or called, and have not yet looked at the queue
  unsigned working = 0;  // will take another task
  unsigned alive = 0;    // are inside thread_main
  bool closed = false;
  Pace pace;
};

WorkerPool::WorkerPool(WorkerSettings settings, ThreadMain thread_main, EventLoop* loop)
    : state_{std::make_shared<State>(settings, std::move(thread_main), loop)} {}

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
