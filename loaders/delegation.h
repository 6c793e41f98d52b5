#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace insula::loaders {

// Whom a loader asks first for a name: its parent, or its own class path. Either way a miss goes on to the other.
// The JDK's classes come before both; the loader sees to that, as only the running VM knows its packages.
class Delegation {
 public:
  enum class Order { child_first, parent_first };

  explicit Delegation(Order usual) : usual_(usual) {}

  // Gives `package` ("org.slf4j") and its subpackages their own order. The most specific package decides, and none
  // can take the container's APIs away from the parent.
  void except(std::string_view package, Order order);

  // `name` is a resource or a class file: "org/slf4j/Logger.class".
  Order order_for(std::string_view name) const;

 private:
  struct Exception {
    std::string folder;
    Order order;
  };

  Order usual_;
  std::vector<Exception> exceptions_;
};

}  // namespace insula::loaders
