#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <unordered_set>

#include "server/exchange.h"

namespace insula::servlet {

// The ids of a version's sessions, for the router, which cannot wait for Java.
class SessionIds {
 public:
  void set(const std::string& id, bool is_here) {
    const std::lock_guard lock(mutex_);
    if (is_here) {
      ids_.insert(id);
    } else {
      ids_.erase(id);
    }
  }

  // In a cookie of whatever name, or in the path.
  bool has_one_of(const Exchange& exchange) const {
    const std::string_view head = exchange.head();
    return occurs_in(exchange.field("Cookie").value_or("")) || occurs_in(head.substr(0, head.find_first_of("?\r")));
  }

 private:
  bool occurs_in(std::string_view text) const {
    const std::lock_guard lock(mutex_);
    for (std::size_t at = text.find('='); at != std::string_view::npos; at = text.find('=')) {
      text.remove_prefix(at + 1);
      if (ids_.contains(std::string(text.substr(0, text.find_first_of(";/= "))))) return true;
    }
    return false;
  }

  mutable std::mutex mutex_;
  std::unordered_set<std::string> ids_;
};

}  // namespace insula::servlet
