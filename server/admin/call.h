// One call of the admin API, as the function that answers it sees it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "deploy/deployer.h"
#include "server/exchange.h"
#include "server/http/dispatcher.h"

namespace insula {

class JavaVm;
class MetricsPage;
class RequestMetricsByApp;

// What the admin API administers.
struct Administered {
  Deployer& deployer;
  const BundleStore& store;
  const JavaVm& vm;
  const MetricsPage& metrics;
  const RequestMetricsByApp& requests;
  std::function<bool()> is_ready;
  std::function<void()> reload_certificates;  // throws std::runtime_error, having changed nothing
};

struct AdminCall {
  const Administered& daemon;
  Exchange& exchange;
  std::string name;  // what stands for the route's first {placeholder}
  std::string item;  // and for its second

  // These two read the query, and throw BadRequest.
  std::optional<std::string> parameter(std::string_view key) const;
  std::optional<std::uint64_t> number(std::string_view key) const;
  Deployer::Upload body() const;
};

Reply text_reply(std::string text);

}  // namespace insula
