// One request and its response, as a handler on a worker thread sees them.
//
//   in service() --returns--------------------------------------> ended
//        | suspend()                                                ^
//        v                                                          |
//    suspended <--> in resume(event) --complete() or abort()--------+
//
// A handler's service() and resume() calls for one exchange never overlap. Every method may be called from any thread,
// by one reader and one writer at a time; once the exchange has ended, I/O throws and the rest does nothing.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "config/settings.h"

namespace insula {

// What a handshake has settled.
struct TlsFacts {
  std::string protocol;
  std::string cipher_suite;  // by its IANA name
  int key_bits = 0;
  std::string session_id;    // in hexadecimal; empty if the session has none
  std::string client_chain;  // as verified, in PEM: from the client's certificate to its authority's. May be empty
};

class ExchangeError : public std::runtime_error {
 public:
  enum class Kind {
    closed,     // the client has gone, or the exchange has ended
    stalled,    // nothing moved for http.stall_time
    malformed,  // the request's body is badly framed
  };
  ExchangeError(Kind kind, const std::string& what) : std::runtime_error{what}, kind_{kind} {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

struct SocketAddress {
  std::string ip;
  std::uint16_t port = 0;
};

// Why a suspended exchange is given to a worker again.
enum class ExchangeEvent {
  woken,     // wake()
  timeout,   // set_timeout()
  readable,  // await_readable()
  writable,  // await_writable()
  stopping,  // the version's drain time is over; the exchange is aborted unless this call completes it
};

class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  virtual ~Exchange() = default;

  // --- The request ---------------------------------------------------------------------------------------------------

  // The checked head in one spelling: "METHOD /target HTTP/1.x\r\n", then "Name: value\r\n" for each field, with no
  // empty line at the end. The target is as it was sent, less any scheme and host (which are then the Host field).
  virtual std::string_view head() const = 0;
  virtual std::string_view method() const = 0;
  // The path, context path included, canonical as Servlet 6.1 section 3.5.2 says: decoded, valid UTF-8, without
  // parameters, empty segments or dot segments. A request with a suspicious path never gets this far.
  virtual std::string_view path() const = 0;
  // The first field of that name, in any case.
  virtual std::optional<std::string_view> field(std::string_view name) const = 0;
  // Empty for a chunked body; 0 if there is no body.
  virtual std::optional<std::uint64_t> content_length() const = 0;
  // The client. Behind a trusted proxy, this, is_secure() and the Host field are what the proxy reports.
  virtual const SocketAddress& remote() const = 0;
  virtual bool is_secure() const = 0;
  // Empty unless the client itself, and not a trusted proxy, has connected with TLS.
  virtual std::optional<TlsFacts> tls() const = 0;
  virtual const SocketAddress& local() const = 0;
  virtual std::uint64_t connection_id() const = 0;

  // Waits for at least one byte of the body; returns 0 at its end. The first read answers "Expect: 100-continue".
  virtual std::size_t read(std::span<char> into) = 0;
  virtual bool body_finished() const = 0;
  // "Name: value\r\n" for each trailer field, once the body is finished.
  virtual std::string_view trailers() const = 0;

  // --- The response --------------------------------------------------------------------------------------------------

  // Sets the head, which leaves with the first write. `fields` is "Name: value\r\n" for each, with no other CR or LF,
  // and without Content-Length and Transfer-Encoding: the exchange frames the body, chunked if `length` is empty. It
  // adds Date if that is missing, honours "Connection: close", and drops the body for HEAD, 204 and 304.
  //
  // Status 101 upgrades the connection: reads and writes then carry its raw bytes, and it closes with the exchange.
  virtual void respond(unsigned status, std::string_view fields, std::optional<std::uint64_t> length) = 0;
  // Waits until the socket has taken everything. An empty write sends the head.
  virtual void write(std::span<const char> bytes) = 0;
  // Likewise, for a range of an open file, which is not copied through user space.
  virtual void send_file(int file, std::uint64_t offset, std::uint64_t length) = 0;
  // Writes the last bytes and ends the body, in one system call with the head if that has not left yet. Optional:
  // the end of the exchange ends the body too. `trailers` is spelled like `fields`, and needs a chunked body.
  virtual void finish(std::span<const char> bytes, std::string_view trailers) = 0;
  // Ends the exchange by closing the connection, so that the client sees that the response is broken.
  virtual void abort() = 0;

  // --- Asynchronous processing ---------------------------------------------------------------------------------------

  // Keeps the exchange open after service() returns, until complete() or abort().
  virtual void suspend() = 0;
  // Ends the exchange: now, or when the service() or resume() call that is running returns.
  virtual void complete() = 0;
  // Each of these asks for one event. Events of a kind that is already waiting for a worker merge.
  virtual void wake() = 0;
  virtual void set_timeout(std::optional<Duration> from_now) = 0;  // replaces the earlier one; empty cancels it
  virtual void await_readable() = 0;  // fires when try_read() may make progress, reach the end or throw
  virtual void await_writable() = 0;  // fires when what try_write() kept has been sent, or cannot be

  // Like read(), but empty instead of waiting.
  virtual std::optional<std::size_t> try_read(std::span<char> into) = 0;
  // Sends what the socket takes now and keeps the rest. Returns whether nothing is kept; if something is, call
  // await_writable() before writing more. With no bytes it only asks, and throws if sending has failed.
  virtual bool try_write(std::span<const char> bytes) = 0;

  // The handler's own, to find its state again in resume(). The exchange never reads it.
  void* attachment = nullptr;
};

}  // namespace insula
