#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace insula {

class HttpExchange;

// A whole response that is small enough to hold in memory.
struct Reply {
  unsigned status = 200;
  std::string fields;  // spelled as for Exchange::respond()
  std::string body;
};

// What a server does with requests. Called on I/O threads, so it must not block.
class Dispatcher {
 public:
  virtual ~Dispatcher() = default;
  // Calls reply() or hand_to() on the exchange.
  virtual void dispatch(const std::shared_ptr<HttpExchange>& exchange) = 0;
  // How this server words an error that no handler answers for.
  virtual Reply error_reply(unsigned status, std::string_view cause) const = 0;
};

}  // namespace insula
