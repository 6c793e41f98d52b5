#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <vector>

#include "server/exchange.h"
#include "server/http/dispatcher.h"
#include "server/http/event_loop.h"
#include "server/http/gzip.h"
#include "server/http/request_head.h"
#include "server/http/response_framing.h"

namespace insula {

class Connection;

// Serves exchanges on threads of its own.
class ExchangeHandler {
 public:
  using Task = std::function<void()>;
  virtual ~ExchangeHandler() = default;

  // Each runs the task on a worker, or returns false. A new exchange may be shed; one that was admitted is not.
  virtual bool admit(Task task) = 0;
  virtual bool readmit(Task task) = 0;

  virtual void service(Exchange& exchange) = 0;
  virtual void resume(Exchange& exchange, ExchangeEvent event) = 0;

  // Each is called once, on any thread. The status is 499 if the exchange was aborted before it had one.
  virtual void answered(unsigned /*status*/, std::chrono::nanoseconds /*time*/) {}
  virtual void ended(HttpExchange& /*exchange*/) {}
};

// An exchange over HTTP/1.x. It owns its connection until it has ended and the last thread has left its methods.
class HttpExchange final : public Exchange {
 public:
  HttpExchange(std::shared_ptr<Connection> connection, RequestHead head);

  // The dispatcher calls one of these; neither blocks. A handler keeps a suspended exchange alive until ended().
  void reply(const Reply& reply);
  void hand_to(std::shared_ptr<ExchangeHandler> handler);

  // Gives a suspended exchange its `stopping` event, and aborts any other.
  void stop();

  // Before hand_to(), for one that the dispatcher has kept waiting. It is not shed for having waited.
  void end_hold() { hold_ended_ = std::chrono::steady_clock::now(); }

  // When the request's head had been read.
  std::chrono::steady_clock::time_point arrived() const { return arrived_; }
  // Since when its app could have served it.
  std::chrono::steady_clock::time_point due_since() const { return hold_ended_.value_or(arrived_); }

  std::string_view head() const override { return head_.text; }
  std::string_view method() const override { return head_.method(); }
  std::string_view path() const override { return head_.path; }
  std::optional<std::string_view> field(std::string_view name) const override;
  std::optional<std::uint64_t> content_length() const override { return head_.content_length; }
  const SocketAddress& remote() const override;
  bool is_secure() const override { return head_.is_secure; }
  std::optional<TlsFacts> tls() const override;
  const SocketAddress& local() const override;
  std::uint64_t connection_id() const override;

  std::size_t read(std::span<char> into) override;
  std::optional<std::size_t> try_read(std::span<char> into) override;
  bool body_finished() const override { return body_finished_; }
  std::string_view trailers() const override;

  void respond(unsigned status, std::string_view fields, std::optional<std::uint64_t> length) override;
  void write(std::span<const char> bytes) override;
  bool try_write(std::span<const char> bytes) override;
  void send_file(int file, std::uint64_t offset, std::uint64_t length) override;
  void finish(std::span<const char> bytes, std::string_view trailers) override;
  void abort() override;

  void suspend() override;
  void complete() override;
  void wake() override { raise(ExchangeEvent::woken); }
  void set_timeout(std::optional<Duration> from_now) override;
  void await_readable() override;
  void await_writable() override;

 private:
  class Use;
  using Lock = std::unique_lock<std::mutex>;

  std::shared_ptr<HttpExchange> self() { return std::static_pointer_cast<HttpExchange>(shared_from_this()); }

  // The life cycle, in http_exchange.cpp.
  void run(std::optional<ExchangeEvent> event);
  void call_handler(std::optional<ExchangeEvent> event);
  void raise(ExchangeEvent event);
  void raise(Lock lock, ExchangeEvent event);
  void end(Lock lock);
  void leave(Lock lock);
  void release();
  void report_answer();

  // Reading and writing, in http_exchange_io.cpp.
  std::optional<std::size_t> read_available(std::span<char> into);
  [[noreturn]] void fail_reading(const ExchangeError& error);
  void watch_input(Deadline deadline);
  void send_continue();
  void begin_response(unsigned status, std::string_view fields, std::optional<std::uint64_t> length);
  ResponseFraming& response();
  std::string_view coded(std::string_view bytes, bool is_last);
  void send_file_compressed(int file, std::uint64_t offset, std::uint64_t length);
  void send_reply(const Reply& reply);
  bool end_response();

  const std::shared_ptr<Connection> connection_;
  const RequestHead head_;
  const std::chrono::steady_clock::time_point arrived_ = std::chrono::steady_clock::now();
  std::optional<std::chrono::steady_clock::time_point> hold_ended_;

  std::mutex mutex_;  // never held across I/O or a call to the handler
  std::shared_ptr<ExchangeHandler> handler_;
  std::vector<ExchangeEvent> events_;
  EventLoop::Timer timeout_;
  std::uint64_t timeouts_set_ = 0;
  unsigned users_ = 0;      // threads inside I/O, plus one while on_worker_
  bool on_worker_ = false;  // run() is queued or running
  bool suspended_ = false;
  bool completing_ = false;
  bool ended_ = false;
  bool aborted_ = false;

  // The reader's; the atomic ones are seen by the writer and the I/O threads too.
  std::optional<ExchangeError> read_failure_;
  std::string trailers_;
  std::atomic<bool> body_finished_;
  std::atomic<bool> body_failed_ = false;
  std::atomic<bool> owes_continue_;
  std::atomic<bool> input_exhausted_ = false;  // the last read found nothing
  std::atomic<bool> input_stalled_ = false;
  std::atomic<bool> upgraded_ = false;

  std::mutex write_mutex_;  // guards these and the connection's output
  std::optional<ResponseFraming> response_;
  std::unique_ptr<GzipStream> gzip_;
  bool answer_reported_ = false;
};

// Keeps the connection from being given back while a thread does I/O on it.
class HttpExchange::Use {
 public:
  explicit Use(HttpExchange& exchange);
  ~Use();
  Use(const Use&) = delete;
  Use& operator=(const Use&) = delete;

  // False if the exchange had ended.
  explicit operator bool() const { return exchange_ != nullptr; }
  void require() const;

 private:
  HttpExchange* exchange_ = nullptr;
};

}  // namespace insula
