#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "config/settings.h"
#include "server/http/access_log.h"
#include "server/http/dispatcher.h"
#include "server/http/gzip_cache.h"

namespace insula {

class ConnectionsByClient {
 public:
  // Returns how many the client then has.
  unsigned add(const std::string& ip) {
    const std::lock_guard lock{mutex_};
    return ++counts_[ip];
  }

  void remove(const std::string& ip) {
    const std::lock_guard lock{mutex_};
    if (--counts_[ip] == 0) counts_.erase(ip);
  }

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, unsigned> counts_;
};

// What the connections of one server share.
struct ServerContext {
  HttpSettings settings;
  std::optional<AccessLog> access_log;
  mutable GzipCache gzip_cache;
  Dispatcher* dispatcher = nullptr;
  std::atomic<bool> stopping = false;
  std::atomic<unsigned> open_connections = 0;
  std::atomic<std::uint64_t> last_connection_id = 0;
  ConnectionsByClient clients;  // only under max_connections_per_client
};

}  // namespace insula
