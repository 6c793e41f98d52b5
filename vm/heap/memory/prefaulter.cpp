#include "heap/memory/prefaulter.h"

#include <pthread.h>

#include <functional>
#include <system_error>

#include "support/units.h"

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

// MADV_POPULATE_WRITE would hold up every mmap of a pause meanwhile.
void Prefaulter::serve(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "insula-gc-touch");
  std::unique_lock lock{mutex_};
  while (posted_.wait(lock, stop, [&] { return !ranges_.empty(); })) {
    const Range range = ranges_.back();
    ranges_.pop_back();
    lock.unlock();
    for (std::size_t offset = 0; offset < range.size(); offset += page_size) {
      __atomic_fetch_add(reinterpret_cast<volatile std::uint8_t*>(&range[offset]), 0, __ATOMIC_RELAXED);
    }
    lock.lock();
  }
}

}  // namespace insula::vm
