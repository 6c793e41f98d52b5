// TLS 1.2 and 1.3 over a socket that never blocks, with OpenSSL kept out of the header.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>

#include "config/settings.h"
#include "server/exchange.h"

struct ssl_st;
struct ssl_ctx_st;

namespace insula {

// A port's certificate and key, and whose certificates it accepts from clients.
class TlsIdentity {
 public:
  // Throws std::runtime_error, with one line for the operator.
  explicit TlsIdentity(const TlsSettings& files);

 private:
  friend class TlsStream;
  std::shared_ptr<ssl_ctx_st> context_;
};

// The server's end of one connection; the handshake happens in its first reads. A reader and a writer may overlap.
class TlsStream {
 public:
  static constexpr std::size_t record_size = 16 << 10;

  TlsStream(const TlsIdentity& identity, int descriptor);
  ~TlsStream();

  // As Socket's. After a send that would block, the next must begin with the same bytes.
  std::optional<std::size_t> try_receive(std::span<char> into);
  std::optional<std::size_t> try_send(std::span<const std::string_view> parts);
  void say_goodbye();

  // Once something has been received.
  TlsFacts facts() const;

  // What a reader has to wait for, which is not always input.
  enum class Awaits { nothing, input, room };
  Awaits reader_awaits() const;

 private:
  std::optional<std::size_t> outcome(int result);

  mutable std::mutex mutex_;
  ssl_st* const ssl_;
  bool reader_needs_room_ = false;
  bool is_over_ = false;
};

}  // namespace insula
