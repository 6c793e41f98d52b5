#include "heap/collectors/marking_requests.h"

#include "support/futex.h"

namespace insula::vm {
namespace {

MarkingOrder both(const MarkingOrder& first, const MarkingOrder& second) {
  return {std::max(first.cut, second.cut), first.cause.empty() ? second.cause : first.cause,
          std::max(first.shrinking, second.shrinking)};
}

}  // namespace

MarkingTicket MarkingRequests::add(const MarkingOrder& order) {
  const std::lock_guard lock{mutex_};
  pending_ = both(pending_, order);
  is_pending_ = true;
  return MarkingTicket{begun_ + 1};
}

MarkingOrder MarkingRequests::begin(const MarkingOrder& own) {
  const std::lock_guard lock{mutex_};
  ++begun_;
  is_pending_ = false;
  return running_ = both(both(own, std::exchange(pending_, {})), running_);
}

void MarkingRequests::finish() {
  const std::lock_guard lock{mutex_};
  running_ = {};
  finished_ = begun_;
  futex_wake_all(finished_);
}

void MarkingRequests::await(MarkingTicket ticket) const {
  for (std::uint32_t seen = 0; (seen = finished_) < static_cast<std::uint32_t>(ticket);) futex_wait(finished_, seen);
}

}  // namespace insula::vm
