#pragma once

#include <map>
#include <memory>
#include <shared_mutex>
#include <string>

#include "server/http/dispatcher.h"

namespace insula {

// Gives each request to the app with the longest context path that is a prefix of its own, by whole segments.
class Router final : public Dispatcher {
 public:
  class Destination {
   public:
    virtual ~Destination() = default;
    virtual void accept(const std::shared_ptr<HttpExchange>& exchange) = 0;
  };

  // When either returns, the destination that had the path has had its last accept().
  void publish(const std::string& context_path, std::shared_ptr<Destination> destination);
  void withdraw(const std::string& context_path, const Destination& destination);

  // A reserved path without a destination answers 503, where another would answer 404 or fall to a shorter one.
  void set_reserved(const std::string& context_path, bool reserved);

  void dispatch(const std::shared_ptr<HttpExchange>& exchange) override;
  Reply error_reply(unsigned status, std::string_view cause) const override;

 private:
  struct Route {
    std::shared_ptr<Destination> destination;
    bool reserved = false;
  };

  template <class Edit>
  void edit(const std::string& context_path, Edit change);
  const Route* find(std::string_view path) const;

  std::shared_mutex mutex_;
  std::map<std::string, Route, std::less<>> routes_;
};

}  // namespace insula
