#include "heap/phases/workers.h"

#include <pthread.h>

#include <chrono>
#include <system_error>

namespace insula::vm {
namespace {

// Spins at first, as most waits are over in microseconds. A long one means that the other worker needs the core.
class Backoff {
 public:
  void wait() {
    if (++rounds_ < 1000) {
      __builtin_ia32_pause();
    } else if (rounds_ < 1200) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds{50});
    }
  }

 private:
  unsigned rounds_ = 0;
};

}  // namespace

Workers::Workers(unsigned count, std::size_t heap_size) {
  while (stacks_.size() < count) stacks_.emplace_back(heap_size);
}

Workers::~Workers() {
  {
    const std::lock_guard lock{mutex_};
    is_ending_ = true;
  }
  posted_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void Workers::for_each_index(std::size_t end, FunctionRef<void(std::size_t)> work) {
  std::atomic<std::size_t> next{};
  run(end > 1, [&](unsigned) {
    for (std::size_t index = 0; (index = next++) < end;) work(index);
  });
}

// A worker empties its own shelf before it stops counting as tracing, so at zero there is no work anywhere.
void Workers::trace(bool shares, FunctionRef<void(unsigned)> begin, FunctionRef<void(unsigned)> drain) {
  std::atomic<unsigned> tracing{1};
  run(shares, [&](unsigned worker) {
    if (worker != 0) ++tracing;
    begin(worker);
    while (steal(worker, tracing)) drain(worker);
  });
}

void Workers::trim_stacks() {
  for (WorkStack& stack : stacks_) stack.trim();
}

bool Workers::steal(unsigned worker, std::atomic<unsigned>& tracing) {
  WorkStack& own = stacks_[worker];
  if (own.steal_from(own)) return true;
  --tracing;
  for (Backoff backoff; tracing != 0; backoff.wait()) {
    for (WorkStack& victim : stacks_) {
      if (!victim.has_offer()) continue;
      ++tracing;
      if (own.steal_from(victim)) return true;
      --tracing;
    }
  }
  return false;
}

void Workers::run(bool shares, Job job) {
  if (!shares || count() == 1) return job(0);
  start_helpers();
  {
    const std::lock_guard lock{mutex_};
    job_ = &job;
    ++jobs_posted_;
  }
  posted_.notify_all();
  job(0);
  {
    const std::lock_guard lock{mutex_};
    job_ = nullptr;
  }
  for (Backoff backoff; helping_ != 0;) backoff.wait();
}

void Workers::start_helpers() {
  try {
    while (helpers_.size() + 1 < count()) helpers_.emplace_back(&Workers::help, this, helpers_.size() + 1);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): those that there are do the work
  }
}

void Workers::help(unsigned worker) {
  pthread_setname_np(pthread_self(), "insula-gc-work");
  std::unique_lock lock{mutex_};
  for (std::uint64_t last = 0;;) {
    posted_.wait(lock, [&] { return is_ending_ || (job_ != nullptr && jobs_posted_ != last); });
    if (is_ending_) return;
    last = jobs_posted_;
    const Job job = *job_;
    ++helping_;
    lock.unlock();
    job(worker);
    --helping_;
    lock.lock();
  }
}

}  // namespace insula::vm
