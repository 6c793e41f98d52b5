#include "heap/prefaulter.h"

#include <pthread.h>
#include <sys/mman.h>

#include <functional>
#include <system_error>

namespace insula::vm {

void Prefaulter::populate(std::vector<Range> ranges) {
  const std::lock_guard lock{mutex_};
  ranges_ = std::move(ranges);
  if (ranges_.empty()) return;
  posted_.notify_one();
  try {
    if (!thread_.joinable()) thread_ = std::jthread{std::bind_front(&Prefaulter::serve, this)};
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the pause takes its own faults
  }
}

// So it does on a kernel before 5.14, which refuses the advice.
void Prefaulter::serve(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "insula-gc-touch");
  std::unique_lock lock{mutex_};
  while (posted_.wait(lock, stop, [&] { return !ranges_.empty(); })) {
    const Range range = ranges_.back();
    ranges_.pop_back();
    lock.unlock();
    madvise(range.data(), range.size(), MADV_POPULATE_WRITE);
    lock.lock();
  }
}

}  // namespace insula::vm
