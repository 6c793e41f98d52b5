#include "server/hosting/router.h"

#include <fmt/core.h>

#include <mutex>

#include "server/http/http_exchange.h"
#include "server/http/request_parser.h"

namespace insula {

template <class Edit>
void Router::edit(const std::string& context_path, Edit change) {
  const std::unique_lock lock{mutex_};
  Route& route = routes_[context_path];
  change(route);
  if (!route.destination && !route.reserved) routes_.erase(context_path);
}

void Router::publish(const std::string& context_path, std::shared_ptr<Destination> destination) {
  edit(context_path, [&](Route& route) { route.destination.swap(destination); });
}

void Router::withdraw(const std::string& context_path, const Destination& destination) {
  edit(context_path, [&](Route& route) {
    if (route.destination.get() == &destination) route.destination = nullptr;
  });
}

void Router::set_reserved(const std::string& context_path, bool reserved) {
  edit(context_path, [&](Route& route) { route.reserved = reserved; });
}

const Router::Route* Router::find(std::string_view path) const {
  for (;; path = path.substr(0, path.rfind('/'))) {
    if (const auto found = routes_.find(path); found != routes_.end()) return &found->second;
    if (path.empty()) return nullptr;
  }
}

void Router::dispatch(const std::shared_ptr<HttpExchange>& exchange) {
  const std::shared_lock lock{mutex_};
  const Route* route = find(exchange->path());
  if (route == nullptr) return exchange->reply(error_reply(404, "no app is deployed at this path"));
  if (!route->destination) return exchange->reply(error_reply(503, "the app is not running"));
  route->destination->accept(exchange);
}

Reply Router::error_reply(unsigned status, std::string_view cause) const {
  return {status, "Content-Type: text/plain; charset=utf-8\r\nX-Content-Type-Options: nosniff\r\n",
          fmt::format("{} {}: {}\n", status, reason_phrase(status), cause)};
}

}  // namespace insula
