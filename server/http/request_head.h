#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "server/exchange.h"

namespace insula {

// A request that is refused before any handler sees it. The text never quotes the request.
class BadRequest : public std::runtime_error {
 public:
  BadRequest(unsigned status, const std::string& cause) : std::runtime_error{cause}, status_{status} {}
  unsigned status() const { return status_; }

 private:
  unsigned status_;
};

struct RequestHead {
  std::string text;  // spelled as Exchange::head() says
  std::string path;  // as Exchange::path(); "*" for "OPTIONS *"
  std::optional<std::uint64_t> content_length;
  bool is_http_1_1 = true;
  bool keep_alive = false;
  bool expects_continue = false;
  bool is_secure = false;
  std::optional<SocketAddress> client;  // if a trusted proxy has named one

  std::string_view method() const { return std::string_view{text}.substr(0, text.find(' ')); }
  std::string_view fields() const { return std::string_view{text}.substr(text.find('\n') + 1); }
};

}  // namespace insula
