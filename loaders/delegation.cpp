#include "loaders/delegation.h"

#include <algorithm>
#include <array>

namespace insula::loaders {
namespace {

// An app and the container must agree on these classes to talk at all (Servlet 6.1, 10.7.2). Compiled pages call
// Jasper, and the WebSocket API keeps the first provider that it finds for everybody.
bool is_container_api(std::string_view name) {
  constexpr std::array folders = {"jakarta/annotation/",
                                  "jakarta/el/",
                                  "jakarta/servlet/",
                                  "jakarta/websocket/",
                                  "org/apache/catalina/connector/ClientAbortException",
                                  "org/apache/el/",
                                  "org/apache/jasper/",
                                  "org/apache/tomcat/InstanceManager",
                                  "org/apache/tomcat/websocket/server/WsServerContainer",
                                  "META-INF/services/jakarta.websocket."};
  if (name.starts_with("jakarta/servlet/jsp/jstl/")) return false;  // a library, despite its name
  return std::ranges::any_of(folders, [&](std::string_view folder) { return name.starts_with(folder); });
}

}  // namespace

void Delegation::except(std::string_view package, Order order) {
  std::string folder(package.substr(0, package.find_last_not_of(".*") + 1));
  std::ranges::replace(folder, '.', '/');
  exceptions_.push_back({folder + '/', order});
  std::ranges::stable_sort(exceptions_, std::greater{}, [](const Exception& each) { return each.folder.size(); });
}

Delegation::Order Delegation::order_for(std::string_view name) const {
  if (is_container_api(name)) return Order::parent_first;
  for (const Exception& each : exceptions_) {
    if (name.starts_with(each.folder)) return each.order;
  }
  return usual_;
}

}  // namespace insula::loaders
