#include "server/http/connection.h"

#include <array>
#include <utility>

#include "server/http/forwarding.h"
#include "server/http/http_exchange.h"

namespace insula {
namespace {

using ReceiveBuffer = std::array<char, 32 << 10>;

}  // namespace

Connection::Connection(ServerContext& server, EventLoop& loop, std::unique_ptr<Socket> socket)
    : server_{server},
      loop_{loop},
      socket_{std::move(socket)},
      id_{++server.last_connection_id},
      is_from_proxy_{is_trusted(socket_->remote().ip, server.settings.trusted_proxies)},
      output_{*socket_, server.settings.stall_time} {
  ++server_.open_connections;
}

Connection::~Connection() { close(); }

void Connection::start() {
  const HttpSettings& limits = server_.settings;
  if (server_.open_connections > limits.max_connections) return turn_away(503, "the server has too many connections");
  is_counted_by_client_ = limits.max_connections_per_client && !is_from_proxy_;
  if (is_counted_by_client_ && server_.clients.add(socket_->remote().ip) > limits.max_connections_per_client) {
    return turn_away(429, "this client has too many connections");
  }
  parser_.emplace(server_.settings);
  deadline_ = deadline_in(server_.settings.head_time);
  read_head();
}

// Over TLS an answer would cost a handshake, which is what the limit is to spare.
void Connection::turn_away(unsigned status, std::string_view cause) {
  socket_->is_secure() ? close() : refuse(status, cause);
}

void Connection::await_request() {
  parser_.emplace(server_.settings);
  deadline_ = deadline_in(server_.settings.idle_time);
  if (!unparsed_.empty()) return loop_.post([self = shared_from_this()] { self->read_head(); });

  constexpr std::size_t largest_idle_buffer = 1024;
  unparsed_ = {};
  if (buffer_.capacity() > largest_idle_buffer) std::string{}.swap(buffer_);
  continue_when(Socket::Direction::read, &Connection::read_head);
}

void Connection::read_head() {
  for (;;) {
    const bool had_begun = parser_->has_begun();
    std::optional<RequestHead> head;
    try {
      if (!unparsed_.empty()) head = parser_->parse_head(unparsed_);
      if (head) head->is_secure = socket_->is_secure();
      if (head && is_from_proxy_) apply_forwarding(*head, server_.settings.trusted_proxies);
    } catch (const BadRequest& bad) {
      return refuse(bad.status(), bad.what());
    }
    if (head) {
      const auto exchange = std::make_shared<HttpExchange>(shared_from_this(), std::move(*head));
      return exchange->path() == "*" ? exchange->reply({}) : server_.dispatcher->dispatch(exchange);
    }
    // The clock covers the whole head, so a trickle of bytes does not keep the connection.
    if (!had_begun && parser_->has_begun()) deadline_ = deadline_in(server_.settings.head_time);

    const std::optional<std::size_t> received = receive();
    if (received == 0U) return close();
    if (!received) break;
  }
  if (!parser_->has_begun() && (server_.stopping || has_passed(deadline_))) return close();
  if (has_passed(deadline_)) return refuse(408, "the request's head took too long to arrive");
  continue_when(Socket::Direction::read, &Connection::read_head);
}

void Connection::refuse(unsigned status, std::string_view cause) {
  const Reply reply = server_.dispatcher->error_reply(status, cause);
  if (server_.access_log) server_.access_log->record(socket_->remote().ip, {}, status, reply.body.size(), {});
  ResponseFraming response{{}, status, reply.fields, reply.body.size()};
  try {
    output_.try_send(response.last_frame(reply.body.size(), {}), reply.body);
  } catch (const ExchangeError&) {
    return close();
  }
  finish_response(false);
}

std::optional<std::size_t> Connection::try_read_body(std::span<char> into) {
  try {
    for (;;) {
      const std::size_t size = parser_->parse_body(unparsed_, into);
      if (size > 0 || into.empty() || parser_->is_finished()) return size;
      const std::optional<std::size_t> received = receive();
      if (!received) return std::nullopt;
      if (*received == 0) throw ExchangeError{ExchangeError::Kind::closed, "the request's body was cut short"};
    }
  } catch (const BadRequest& bad) {
    throw ExchangeError{ExchangeError::Kind::malformed, bad.what()};
  }
}

std::optional<std::size_t> Connection::try_read_raw(std::span<char> into) {
  if (unparsed_.empty()) return socket_->try_receive(into);
  const std::size_t size = unparsed_.copy(into.data(), into.size());
  unparsed_.remove_prefix(size);
  return size;
}

void Connection::finish_response(bool keep_alive) {
  keep_alive_ = keep_alive;
  flush();
}

void Connection::flush() {
  try {
    if (!output_.try_flush()) {
      deadline_ = output_.stall_deadline();
      return continue_when(Socket::Direction::write, &Connection::flush);
    }
  } catch (const ExchangeError&) {
    return close();
  }
  if (!keep_alive_) return begin_lingering();
  if (parser_->is_finished()) return await_request();
  discarded_ = 0;
  deadline_ = deadline_in(server_.settings.head_time);
  discard_body();
}

void Connection::discard_body() {
  ReceiveBuffer ignored;
  try {
    while (!parser_->is_finished()) {
      if (discarded_ > max_discarded_body.count || has_passed(deadline_)) return begin_lingering();
      const std::optional<std::size_t> size = try_read_body(ignored);
      if (!size) return continue_when(Socket::Direction::read, &Connection::discard_body);
      discarded_ += *size;
    }
  } catch (const ExchangeError&) {
    return begin_lingering();
  }
  await_request();
}

// Closing with input unread would reset the connection, and the client could lose the response (RFC 9112 section 9.6).
void Connection::begin_lingering() {
  socket_->end_output();
  deadline_ = deadline_in(server_.settings.head_time);
  continue_when(Socket::Direction::read, &Connection::linger);
}

void Connection::linger() {
  ReceiveBuffer ignored;
  if (socket_->try_receive(ignored) == 0U || has_passed(deadline_) || server_.stopping) return close();
  continue_when(Socket::Direction::read, &Connection::linger);
}

void Connection::close() {
  if (!std::exchange(open_, false)) return;
  socket_->close();
  if (is_counted_by_client_) server_.clients.remove(socket_->remote().ip);
  --server_.open_connections;
}

std::optional<std::size_t> Connection::receive() {
  ReceiveBuffer incoming;
  const std::optional<std::size_t> size = socket_->try_receive(incoming);
  if (size > 0U) {
    buffer_.erase(0, buffer_.size() - unparsed_.size());
    unparsed_ = buffer_.append(incoming.data(), *size);
  }
  return size;
}

void Connection::continue_when(Socket::Direction ready, Step step) {
  // The next step may run, and drop its reference, before when_ready() has returned.
  const auto self = shared_from_this();
  socket_->when_ready(ready, deadline_, [self, step] { (*self.*step)(); });
}

}  // namespace insula
