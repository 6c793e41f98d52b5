#include "runtime/collection_log.h"

#include <algorithm>

namespace insula::vm {

void CollectionLog::record(std::string_view cause, Clock::time_point start, HeapStatistics before,
                           HeapStatistics after) {
  std::size_t ran = after.collectors.size() - 1;  // they are listed from the youngest to the most thorough
  while (ran != 0 && after.collectors[ran].collections == before.collectors[ran].collections) --ran;

  const std::lock_guard lock{mutex_};
  for (const MemoryPool& pool : before.pools) raise_peak(pool);
  if (recent_.size() == capacity) recent_.pop_front();
  recent_.push_back({last_serial_ + 1, after.collectors[ran], ran != 0, std::string{cause}, start, Clock::now(),
                     std::move(before.pools), std::move(after.pools)});
  last_by_collector_[recent_.back().collector.name] = recent_.back();
  ++last_serial_;
  last_serial_.notify_all();
}

std::optional<PastCollection> CollectionLog::last_of(const std::string& collector) {
  const std::lock_guard lock{mutex_};
  const auto last = last_by_collector_.find(collector);
  return last != last_by_collector_.end() ? std::optional{last->second} : std::nullopt;
}

PastCollection CollectionLog::await_next(std::uint32_t serial) {
  last_serial_.wait(serial);
  const std::lock_guard lock{mutex_};
  return *(recent_.end() - std::min<std::ptrdiff_t>(last_serial_ - serial, std::ssize(recent_)));
}

MemoryUsage CollectionLog::peak_of(const MemoryPool& pool) {
  const std::lock_guard lock{mutex_};
  return raise_peak(pool);
}

void CollectionLog::reset_peak(const MemoryPool& pool) {
  const std::lock_guard lock{mutex_};
  peaks_[pool.name] = pool.usage;
}

MemoryUsage& CollectionLog::raise_peak(const MemoryPool& pool) {
  MemoryUsage& peak = peaks_[pool.name];
  const MemoryUsage& now = pool.usage;
  peak = {now.init, std::max(peak.used, now.used), std::max(peak.committed, now.committed),
          std::max(peak.max, now.max)};
  return peak;
}

}  // namespace insula::vm
