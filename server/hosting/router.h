#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <vector>

#include "server/exchange.h"
#include "server/http/dispatcher.h"

namespace insula {

// Gives each request to the app with the longest context path that is a prefix of its own, by whole segments.
// Among parallel versions of one path, the latest that holds the request's session gets it, and failing that the
// latest.
class Router final : public Dispatcher {
 public:
  class Destination {
   public:
    virtual ~Destination() = default;
    virtual void accept(const std::shared_ptr<HttpExchange>& exchange) = 0;
    // Asked on an I/O thread, and only while the path has parallel versions.
    virtual bool holds_session_of(const Exchange& /*exchange*/) const { return false; }
  };

  // When either returns, the destination that had the path has had its last accept().
  void publish(const std::string& app, std::shared_ptr<Destination> destination);
  void withdraw(const std::string& app, const Destination& destination);

  // A reserved path without a destination answers 503, where another would answer 404 or fall to a shorter one.
  void set_reserved(const std::string& app, bool reserved);
  // A held app's requests wait until it is no longer held. Past `max_waiting` they get 503.
  static constexpr std::size_t max_waiting = 10'000;
  void set_held(const std::string& app, bool held);

  void dispatch(const std::shared_ptr<HttpExchange>& exchange) override;
  Reply error_reply(unsigned status, std::string_view cause) const override;

 private:
  struct Slot {
    std::shared_ptr<Destination> destination;
    bool reserved = false;
    bool held = false;
    mutable std::vector<std::shared_ptr<HttpExchange>> waiting;  // added to under waiting_mutex_
  };
  using Route = std::map<std::string, Slot, std::greater<>>;  // by parallel version, compared as text as Tomcat does

  template <class Edit>
  void edit(const std::string& app, Edit change);
  const Route* find(std::string_view path) const;
  static const Slot& choose(const Route& route, const Exchange& exchange);

  std::shared_mutex mutex_;
  std::map<std::string, Route, std::less<>> routes_;
  std::mutex waiting_mutex_;
};

}  // namespace insula
