#include "server/http/output.h"

#include <algorithm>
#include <utility>

namespace insula {

void Output::send(const Frame& frame, std::string_view body) { push_all(parts_of(frame, body), false); }

void Output::send_file(const Frame& frame, int file, std::uint64_t offset) {
  push_all({std::string_view{kept_}.substr(kept_sent_), frame.before}, frame.body_size > 0);
  for (const std::uint64_t end = offset + frame.body_size; offset < end;) {
    const std::optional<std::size_t> sent = socket_.try_send_file(file, offset, end - offset);
    if (sent == 0U) fail(ExchangeError::Kind::closed);  // or the file has shrunk, which breaks the response as much
    if (!sent) wait_for_room();
    offset += sent.value_or(0);
  }
  push_all({frame.after}, false);
}

bool Output::try_send(const Frame& frame, std::string_view body) {
  Parts parts = parts_of(frame, body);
  if (push(parts, false)) {
    forget_kept();
    return true;
  }
  if (stall_deadline_ == Deadline::max()) stall_deadline_ = deadline_in(stall_time_);
  if (has_passed(stall_deadline_)) fail(ExchangeError::Kind::stalled);

  kept_sent_ = kept_.size() - parts[0].size();
  if (parts[0].empty()) kept_.erase(0, std::exchange(kept_sent_, 0));
  kept_.append(parts[1]).append(parts[2]).append(parts[3]);
  return false;
}

Output::Parts Output::parts_of(const Frame& frame, std::string_view body) const {
  return {std::string_view{kept_}.substr(kept_sent_), frame.before, body.substr(0, frame.body_size), frame.after};
}

// Shortens the parts by what it sends. Returns false if the socket is full.
bool Output::push(Parts& parts, bool more_follows) {
  if (failure_) fail(*failure_);
  while (!std::ranges::all_of(parts, &std::string_view::empty)) {
    std::optional<std::size_t> sent = socket_.try_send(parts, more_follows);
    if (!sent) return false;
    if (*sent == 0) fail(ExchangeError::Kind::closed);
    stall_deadline_ = Deadline::max();
    for (std::string_view& part : parts) {
      const std::size_t gone = std::min(*sent, part.size());
      part.remove_prefix(gone);
      *sent -= gone;
    }
  }
  return true;
}

void Output::push_all(Parts parts, bool more_follows) {
  while (!push(parts, more_follows)) wait_for_room();
  forget_kept();
}

void Output::wait_for_room() {
  if (!socket_.wait(Socket::Direction::write, deadline_in(stall_time_))) fail(ExchangeError::Kind::stalled);
}

void Output::forget_kept() {
  std::string{}.swap(kept_);
  kept_sent_ = 0;
}

void Output::fail(ExchangeError::Kind kind) {
  failure_ = kind;
  const bool stalled = kind == ExchangeError::Kind::stalled;
  throw ExchangeError{kind, stalled ? "the client has stopped reading the response" : "the client has gone"};
}

}  // namespace insula
