#include "server/servlet/redis.h"

#include <fmt/core.h>
#include <hiredis/hiredis.h>

#include <cerrno>
#include <cstdlib>
#include <optional>
#include <stdexcept>

namespace insula::servlet {
namespace {

// For a connection, and for each read and write.
constexpr timeval redis_patience{.tv_sec = 2, .tv_usec = 0};
// After a failure, calls fail at once for this long, so that workers do not queue up for a server that is silent.
constexpr std::chrono::milliseconds pause_after_failure{500};
constexpr std::size_t max_idle_connections = 32;

struct RedisReply {
  Redis::Words words;
  std::optional<std::string> error;
  bool is_hung_up = false;
};

void append_words(const redisReply& reply, Redis::Words& into) {
  if (reply.type == REDIS_REPLY_INTEGER) {
    into.push_back(std::to_string(reply.integer));
  } else if (reply.type == REDIS_REPLY_ARRAY) {
    for (std::size_t i = 0; i < reply.elements; ++i) append_words(*reply.element[i], into);
  } else if (reply.type != REDIS_REPLY_NIL) {
    into.emplace_back(reply.str, reply.len);
  }
}

RedisReply ask(redisContext& connection, const Redis::Words& command) {
  std::vector<const char*> words;
  std::vector<std::size_t> sizes;
  for (const std::string& word : command) {
    words.push_back(word.data());
    sizes.push_back(word.size());
  }
  void* const answer = redisCommandArgv(&connection, static_cast<int>(words.size()), words.data(), sizes.data());
  if (answer == nullptr) {
    const bool is_late = connection.err == REDIS_ERR_IO && errno == EAGAIN;
    return {.error = is_late ? "it does not answer" : connection.errstr, .is_hung_up = !is_late};
  }
  const std::unique_ptr<redisReply, void (*)(void*)> reply(static_cast<redisReply*>(answer), freeReplyObject);
  RedisReply result;
  append_words(*reply, result.words);
  if (reply->type == REDIS_REPLY_ERROR) result.error = result.words.front();
  return result;
}

}  // namespace

Redis::Words Redis::call(const Words& command) {
  Connection connection = take_idle();
  RedisReply reply = connection ? ask(*connection, command) : RedisReply{.is_hung_up = true};
  if (reply.is_hung_up) {  // as it does to idle connections, and when it restarts
    connection = connect();
    reply = ask(*connection, command);
  }
  if (reply.error) fail(*reply.error);
  const std::lock_guard lock(mutex_);
  if (idle_.size() < max_idle_connections) idle_.push_back(std::move(connection));
  return std::move(reply.words);
}

Redis::Connection Redis::take_idle() {
  const std::lock_guard lock(mutex_);
  if (Clock::now() < next_attempt_) throw std::runtime_error(failure_);
  if (idle_.empty()) return {nullptr, redisFree};
  Connection connection = std::move(idle_.back());
  idle_.pop_back();
  return connection;
}

Redis::Connection Redis::connect() {
  Connection connection(redisConnectWithTimeout(settings_.address.host.c_str(), settings_.address.port, redis_patience),
                        redisFree);
  if (!connection) throw std::bad_alloc();
  if (connection->err != 0 || redisSetTimeout(connection.get(), redis_patience) != REDIS_OK) fail(connection->errstr);
  const auto require = [&](const Words& command) {
    if (const auto error = ask(*connection, command).error) fail(*error);
  };
  if (!settings_.password.empty()) require({"AUTH", settings_.user, password()});
  if (settings_.database != 0) require({"SELECT", std::to_string(settings_.database)});
  return connection;
}

std::string Redis::password() {
  const std::string& given = settings_.password;
  if (!given.starts_with("${") || !given.ends_with('}')) return given;
  const std::string name = given.substr(2, given.size() - 3);
  const char* const value = std::getenv(name.c_str());
  if (value == nullptr) fail(fmt::format("its password is to come from {}, which the environment lacks", name));
  return value;
}

void Redis::fail(const std::string& cause) {
  const std::lock_guard lock(mutex_);
  idle_.clear();
  failure_ = fmt::format("Redis at {}:{} cannot be used: {}", settings_.address.host, settings_.address.port, cause);
  next_attempt_ = Clock::now() + pause_after_failure;
  throw std::runtime_error(failure_);
}

}  // namespace insula::servlet
