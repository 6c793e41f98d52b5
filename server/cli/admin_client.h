#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace insula {

class AdminClient {
 public:
  struct Answer {
    unsigned status = 0;
    std::string body;
    std::string log_cursor;
  };

  struct Upload {
    std::filesystem::path file;
    std::function<void(std::uint64_t sent, std::uint64_t size)> on_progress;
  };

  // `server` is "http://host:port", "https://host:port" or only "host:port". A server's certificate must come from the
  // system's authorities, or from one in `authorities`. Everything here throws std::runtime_error, with one line.
  AdminClient(const std::string& server, std::string token, std::filesystem::path authorities);

  // Waits for as long as the daemon takes. `query` is already encoded; `path` is not.
  Answer call(std::string_view method, const std::string& path, const std::string& query = {},
              const Upload* upload = nullptr) const;

 private:
  bool is_secure_ = false;
  std::string authority_;
  std::string host_;
  std::string port_;
  std::string token_;
  std::filesystem::path authorities_;
};

}  // namespace insula
