#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace insula {

class AdminClient {
 public:
  struct Answer {
    unsigned status = 0;
    std::string body;
  };

  // `server` is "http://host:port", or only "host:port". Everything here throws std::runtime_error, with one line.
  AdminClient(const std::string& server, std::string token);

  // Waits for as long as the daemon takes. `upload`, unless it is empty, is streamed as the body.
  Answer call(std::string_view method, const std::string& path, const std::filesystem::path& upload = {}) const;

 private:
  std::string authority_;
  std::string host_;
  std::string port_;
  std::string token_;
};

}  // namespace insula
