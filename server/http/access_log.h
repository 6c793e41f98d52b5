#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

#include "server/http/request_head.h"

namespace spdlog {
class logger;
}

namespace insula {

// A line for each request, in Apache's combined format with the seconds that it took at the end. Rotates by itself.
class AccessLog {
 public:
  // Throws std::runtime_error, with one line for the operator.
  explicit AccessLog(const std::filesystem::path& file);

  // `head` is empty for a request that could not be parsed.
  void record(std::string_view client, const RequestHead& head, unsigned status, std::uint64_t body_bytes,
              std::chrono::nanoseconds time) const;
  void flush() const;

 private:
  std::shared_ptr<spdlog::logger> lines_;
};

}  // namespace insula
