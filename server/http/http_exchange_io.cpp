// The bytes of an exchange: the request's body in, the response out.
#include <unistd.h>

#include "server/http/connection.h"
#include "server/http/fields.h"
#include "server/http/http_exchange.h"

namespace insula {
namespace {

std::string_view as_text(std::span<const char> bytes) { return {bytes.data(), bytes.size()}; }

}  // namespace

std::optional<std::string_view> HttpExchange::field(std::string_view name) const {
  return find_field(head_.fields(), name);
}

const SocketAddress& HttpExchange::remote() const {
  return head_.client ? *head_.client : connection_->socket().remote();
}
std::optional<TlsFacts> HttpExchange::tls() const {
  return connection_->is_from_proxy() ? std::nullopt : connection_->socket().tls_facts();
}
const SocketAddress& HttpExchange::local() const { return connection_->socket().local(); }
std::uint64_t HttpExchange::connection_id() const { return connection_->id(); }
std::string_view HttpExchange::trailers() const { return body_finished_ ? trailers_ : std::string_view{}; }

// --- Reading ---------------------------------------------------------------------------------------------------------

std::size_t HttpExchange::read(std::span<char> into) {
  const Use use{*this};
  use.require();
  // Silence is normal on an upgraded connection.
  const Deadline deadline = upgraded_ ? Deadline::max() : deadline_in(connection_->server().settings.stall_time);
  for (;;) {
    if (const std::optional<std::size_t> size = read_available(into)) return *size;
    if (!connection_->socket().wait(Socket::Direction::read, deadline)) input_stalled_ = true;
  }
}

std::optional<std::size_t> HttpExchange::try_read(std::span<char> into) {
  const Use use{*this};
  use.require();
  return read_available(into);
}

std::optional<std::size_t> HttpExchange::read_available(std::span<char> into) {
  if (read_failure_) fail_reading(*read_failure_);
  if (body_finished_ || into.empty()) return 0;

  std::optional<std::size_t> size;
  try {
    send_continue();
    size = upgraded_ ? connection_->try_read_raw(into) : connection_->try_read_body(into);
  } catch (const ExchangeError& error) {
    fail_reading(error);
  }
  if (input_stalled_.exchange(false) && !size) {
    fail_reading({ExchangeError::Kind::stalled, "the client has stopped sending the request's body"});
  }
  input_exhausted_ = !size;
  if (upgraded_ ? size == 0U : connection_->request().is_finished()) {
    trailers_ = connection_->request().trailers();
    body_finished_ = true;
  }
  return size;
}

void HttpExchange::fail_reading(const ExchangeError& error) {
  if (!read_failure_) read_failure_ = error;
  body_failed_ = true;
  input_exhausted_ = false;
  throw ExchangeError{error};
}

void HttpExchange::await_readable() {
  // Only a read can tell whether buffered input is enough to make progress.
  if (!input_exhausted_) return raise(ExchangeEvent::readable);
  watch_input(upgraded_ ? Deadline::max() : deadline_in(connection_->server().settings.stall_time));
}

void HttpExchange::watch_input(Deadline deadline) {
  const Use use{*this};
  if (!use) return;
  connection_->socket().when_ready(Socket::Direction::read, deadline, [weak = std::weak_ptr{self()}, deadline] {
    const auto exchange = weak.lock();
    if (!exchange) return;
    exchange->input_stalled_ = has_passed(deadline);
    exchange->raise(ExchangeEvent::readable);
  });
}

void HttpExchange::send_continue() {
  if (!owes_continue_ || !owes_continue_.exchange(false)) return;
  const std::lock_guard writing{write_mutex_};
  if (response_ && response_->is_committed()) return;
  connection_->output().try_send({.before = "HTTP/1.1 100 Continue\r\n\r\n"}, {});
}

// --- Writing ---------------------------------------------------------------------------------------------------------

void HttpExchange::respond(unsigned status, std::string_view fields, std::optional<std::uint64_t> length) {
  const Use use{*this};
  if (!use) return;
  const std::lock_guard writing{write_mutex_};
  if (!response_ || !response_->is_committed()) begin_response(status, fields, length);
}

void HttpExchange::begin_response(unsigned status, std::string_view fields, std::optional<std::uint64_t> length) {
  // The next request starts where this body ends, which may be far off, or nowhere if the client awaits a 100.
  const bool body_in_the_way = !body_finished_ && (body_failed_ || owes_continue_ ||
                                                   head_.content_length > Connection::max_discarded_body.count);
  const ResponseFraming::Client client{
      .wants_head_only = method() == "HEAD",
      .is_http_1_1 = head_.is_http_1_1,
      .keep_alive = head_.keep_alive && !body_in_the_way && !connection_->server().stopping,
  };
  std::string coded_fields;
  gzip_.reset();
  if (is_compressible(connection_->server().settings.gzip, status, fields, length)) {
    if (accepts_gzip(head_.fields())) {
      GzipCache* const cache = has_validator(fields) ? &connection_->server().gzip_cache : nullptr;
      gzip_ = std::make_unique<GzipStream>(client.wants_head_only ? std::nullopt : length, cache);
      length.reset();
    }
    fields = coded_fields = fields_for_coding(fields, gzip_ != nullptr);
  }
  response_.emplace(client, status, fields, length);
  if (status == 101) {
    upgraded_ = true;
    body_finished_ = false;
  }
}

ResponseFraming& HttpExchange::response() {
  if (!response_) begin_response(200, {}, std::nullopt);
  return *response_;
}

std::string_view HttpExchange::coded(std::string_view bytes, bool is_last) {
  response();
  if (!gzip_) return bytes;
  const std::string_view compressed = gzip_->compress(bytes, is_last);
  // Chunks would hide from the client that the body is shorter than the handler said.
  if (is_last && gzip_->is_short()) throw ExchangeError{ExchangeError::Kind::closed, "the response was cut short"};
  return compressed;
}

void HttpExchange::write(std::span<const char> bytes) {
  const Use use{*this};
  use.require();
  const std::lock_guard writing{write_mutex_};
  const std::string_view body = coded(as_text(bytes), false);
  connection_->output().send(response_->frame(body.size()), body);
}

bool HttpExchange::try_write(std::span<const char> bytes) {
  const Use use{*this};
  use.require();
  const std::lock_guard writing{write_mutex_};
  if (bytes.empty() && !response_) return connection_->output().try_flush();
  const std::string_view body = coded(as_text(bytes), false);
  return connection_->output().try_send(response_->frame(body.size()), body);
}

void HttpExchange::send_file(int file, std::uint64_t offset, std::uint64_t length) {
  const Use use{*this};
  use.require();
  const std::lock_guard writing{write_mutex_};
  if (gzip_) return send_file_compressed(file, offset, length);
  connection_->output().send_file(response().frame(length), file, offset);
}

void HttpExchange::send_file_compressed(int file, std::uint64_t offset, std::uint64_t length) {
  // A file that the cache may hold goes in one piece.
  std::string piece(length <= GzipCache::max_body.count ? length : kib(32).count, '\0');
  for (const std::uint64_t end = offset + length; offset < end;) {
    const ssize_t size = ::pread(file, piece.data(), std::min(piece.size(), end - offset), static_cast<off_t>(offset));
    if (size <= 0) throw ExchangeError{ExchangeError::Kind::closed, "the file shrank while it was being sent"};
    const std::string_view body = coded(std::string_view(piece.data(), size), false);
    connection_->output().send(response_->frame(body.size()), body);
    offset += size;
  }
}

void HttpExchange::finish(std::span<const char> bytes, std::string_view trailers) {
  const Use use{*this};
  use.require();
  const std::lock_guard writing{write_mutex_};
  const std::string_view body = coded(as_text(bytes), true);
  const ResponseFraming::Frame last = response_->last_frame(body.size(), trailers);
  report_answer();  // first, so that a client that has its response finds it counted
  connection_->output().send(last, body);
}

void HttpExchange::await_writable() {
  const Use use{*this};
  if (!use) return;
  Deadline deadline = Deadline::max();
  bool settled = false;
  // This runs on I/O threads too, which must not wait for a blocked writer.
  if (const std::unique_lock writing{write_mutex_, std::try_to_lock}) {
    try {
      settled = connection_->output().try_flush();
      deadline = connection_->output().stall_deadline();
    } catch (const ExchangeError&) {
      settled = true;  // the handler's next write throws it again
    }
  }
  if (settled) return raise(ExchangeEvent::writable);
  connection_->socket().when_ready(Socket::Direction::write, deadline, [weak = std::weak_ptr{self()}] {
    if (const auto exchange = weak.lock()) exchange->await_writable();
  });
}

// What the socket does not take at once, the connection sends later.
void HttpExchange::send_reply(const Reply& reply) {
  const std::lock_guard writing{write_mutex_};
  begin_response(reply.status, reply.fields, reply.body.size());
  const std::string_view body = coded(reply.body, true);
  try {
    connection_->output().try_send(response_->last_frame(body.size(), {}), body);
  } catch (const ExchangeError&) {
    body_failed_ = true;  // the output stays failed, so the connection closes
  }
}

// Returns false if the client cannot be reached.
bool HttpExchange::end_response() {
  if (!response_) {
    const Dispatcher& dispatcher = *connection_->server().dispatcher;
    const bool stalled = read_failure_ && read_failure_->kind() == ExchangeError::Kind::stalled;
    send_reply(read_failure_ ? dispatcher.error_reply(stalled ? 408 : 400, read_failure_->what())
                             : dispatcher.error_reply(500, "the request failed; the server's log says why"));
  }
  try {
    const std::string_view rest = coded({}, true);
    connection_->output().try_send(response_->last_frame(rest.size(), {}), rest);
    return true;
  } catch (const ExchangeError&) {
    return false;
  }
}

}  // namespace insula
