#include "server/hosting/router.h"

#include <fmt/core.h>

#include <utility>

#include "config/app_name.h"
#include "server/http/http_exchange.h"
#include "server/http/request_parser.h"

namespace insula {

template <class Edit>
void Router::edit(const std::string& app, Edit change) {
  const std::string path = context_path_of(app);
  const std::string version = parallel_version_of(app);
  const std::unique_lock lock{mutex_};
  Route& route = routes_[path];
  Slot& slot = route[version];
  change(slot);
  if (!slot.destination && !slot.reserved && !slot.held) route.erase(version);
  if (route.empty()) routes_.erase(path);
}

void Router::publish(const std::string& app, std::shared_ptr<Destination> destination) {
  edit(app, [&](Slot& slot) { slot.destination.swap(destination); });
}

void Router::withdraw(const std::string& app, const Destination& destination) {
  edit(app, [&](Slot& slot) {
    if (slot.destination.get() == &destination) slot.destination = nullptr;
  });
}

void Router::set_reserved(const std::string& app, bool reserved) {
  edit(app, [&](Slot& slot) { slot.reserved = reserved; });
}

void Router::set_held(const std::string& app, bool held) {
  std::vector<std::shared_ptr<HttpExchange>> waited;
  edit(app, [&](Slot& slot) {
    slot.held = held;
    if (!held) waited.swap(slot.waiting);
  });
  for (const auto& exchange : waited) {
    exchange->end_hold();
    dispatch(exchange);
  }
}

const Router::Route* Router::find(std::string_view path) const {
  for (;; path = path.substr(0, path.rfind('/'))) {
    if (const auto found = routes_.find(path); found != routes_.end()) return &found->second;
    if (path.empty()) return nullptr;
  }
}

const Router::Slot& Router::choose(const Route& route, const Exchange& exchange) {
  if (route.size() > 1) {
    for (const auto& [version, slot] : route) {
      if (slot.destination && slot.destination->holds_session_of(exchange)) return slot;
    }
    for (const auto& [version, slot] : route) {
      if (slot.destination || slot.held) return slot;
    }
  }
  return route.begin()->second;
}

void Router::dispatch(const std::shared_ptr<HttpExchange>& exchange) {
  const std::shared_lock lock{mutex_};
  const Route* route = find(exchange->path());
  if (route == nullptr) return exchange->reply(error_reply(404, "no app is deployed at this path"));
  const Slot& slot = choose(*route, *exchange);
  if (slot.held) {
    const std::lock_guard waiting{waiting_mutex_};
    if (slot.waiting.size() < max_waiting) return slot.waiting.push_back(exchange);
  }
  if (slot.held || !slot.destination) return exchange->reply(error_reply(503, "the app is not running"));
  slot.destination->accept(exchange);
}

Reply Router::error_reply(unsigned status, std::string_view cause) const {
  return {status, "Content-Type: text/plain; charset=utf-8\r\nX-Content-Type-Options: nosniff\r\n",
          fmt::format("{} {}: {}\n", status, reason_phrase(status), cause)};
}

}  // namespace insula
