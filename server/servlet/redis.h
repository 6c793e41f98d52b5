#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "config/settings.h"

struct redisContext;

namespace insula::servlet {

// One Redis server, and the connections to it that are not in use. Callable from any thread.
class Redis {
 public:
  using Words = std::vector<std::string>;

  explicit Redis(RedisSettings settings) : settings_(std::move(settings)) {}

  // Waits for the reply's strings; an integer comes as one, in decimal. The command may be sent twice. Throws
  // std::runtime_error, with one line for the operator.
  Words call(const Words& command);

 private:
  using Connection = std::unique_ptr<redisContext, void (*)(redisContext*)>;
  using Clock = std::chrono::steady_clock;

  Connection take_idle();
  Connection connect();
  std::string password();
  [[noreturn]] void fail(const std::string& cause);

  const RedisSettings settings_;
  std::mutex mutex_;
  std::vector<Connection> idle_;
  std::string failure_;
  Clock::time_point next_attempt_;
};

}  // namespace insula::servlet
