#pragma once

#include <array>
#include <string>
#include <string_view>

#include "server/http/event_loop.h"
#include "server/http/response_framing.h"

namespace insula {

// The sending half of a connection. Sends throw ExchangeError, and once one has, all do.
class Output {
 public:
  using Frame = ResponseFraming::Frame;

  Output(Socket& socket, Duration stall_time) : socket_{socket}, stall_time_{stall_time} {}

  // These wait until the socket has taken everything, and copy nothing.
  void send(const Frame& frame, std::string_view body);
  void send_file(const Frame& frame, int file, std::uint64_t offset);

  // Keeps what the socket does not take at once. Returns whether nothing is kept.
  bool try_send(const Frame& frame, std::string_view body);
  bool try_flush() { return try_send({}, {}); }
  // When a flush that has moved nothing since the last one will fail.
  Deadline stall_deadline() const { return stall_deadline_; }

 private:
  using Parts = std::array<std::string_view, 4>;

  Parts parts_of(const Frame& frame, std::string_view body) const;
  bool push(Parts& parts, bool more_follows);
  void push_all(Parts parts, bool more_follows);
  void wait_for_room();
  void forget_kept();
  [[noreturn]] void fail(ExchangeError::Kind kind);

  Socket& socket_;
  const Duration stall_time_;
  std::string kept_;
  std::size_t kept_sent_ = 0;
  Deadline stall_deadline_ = Deadline::max();
  std::optional<ExchangeError::Kind> failure_;
};

}  // namespace insula
