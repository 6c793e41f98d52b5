// A client's connection between exchanges. Nothing here blocks, and while it waits it holds no thread.
//
//   await_request --> read_head --> (an exchange owns it) --> flush --> discard_body --> await_request
//                         |                                     |            |
//                       refuse -------------------------------> +--> linger <+--> close
//
// One thread at a time drives it: an I/O thread, or the one that ends the exchange.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "server/http/event_loop.h"
#include "server/http/output.h"
#include "server/http/request_parser.h"
#include "server/http/server_context.h"

namespace insula {

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  // A longer body that the handler left unread is not worth reading to keep the connection.
  static constexpr Bytes max_discarded_body = mib(2);

  Connection(ServerContext& server, EventLoop& loop, std::unique_ptr<Socket> socket);
  ~Connection();

  void start();

  // --- For the exchange that owns it ---------------------------------------------------------------------------------

  const ServerContext& server() const { return server_; }
  EventLoop& loop() { return loop_; }
  Socket& socket() { return *socket_; }
  bool is_from_proxy() const { return is_from_proxy_; }
  Output& output() { return output_; }
  std::uint64_t id() const { return id_; }
  const RequestParser& request() const { return *parser_; }

  // Both are empty if they would block, and 0 at the end. The first throws ExchangeError.
  std::optional<std::size_t> try_read_body(std::span<char> into);
  std::optional<std::size_t> try_read_raw(std::span<char> into);

  // Either takes the connection back.
  void finish_response(bool keep_alive);
  void close();

 private:
  using Step = void (Connection::*)();

  void turn_away(unsigned status, std::string_view cause);
  void await_request();
  void read_head();
  void refuse(unsigned status, std::string_view cause);
  void flush();
  void discard_body();
  void begin_lingering();
  void linger();

  std::optional<std::size_t> receive();
  void continue_when(Socket::Direction ready, Step step);

  ServerContext& server_;
  EventLoop& loop_;
  const std::unique_ptr<Socket> socket_;
  const std::uint64_t id_;
  const bool is_from_proxy_;
  Output output_;
  std::string buffer_;
  std::string_view unparsed_;  // the tail of buffer_
  std::optional<RequestParser> parser_;
  Deadline deadline_;  // of the current step
  std::uint64_t discarded_ = 0;
  bool keep_alive_ = false;
  bool is_counted_by_client_ = false;
  bool open_ = true;
};

}  // namespace insula
