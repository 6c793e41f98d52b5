// Rewrites an unpacked javax.servlet app for jakarta.servlet, with Apache's jakartaee-migration.
//
// The tool runs as a process of its own, so none of its classes or garbage stay in the daemon. It is given only the
// files that name a Java EE package, and its results are kept:
//
//   CACHE/DIGEST/FILE   what the file with that digest becomes; the folder is empty if it stays as it is
#pragma once

#include <filesystem>
#include <mutex>
#include <string>
#include <vector>

#include "config/settings.h"

namespace insula {

class JavaxConverter {
 public:
  // `tool` is the command that runs jakartaee-migration, without the tool's own arguments.
  JavaxConverter(std::vector<std::string> tool, std::filesystem::path cache, Bytes max_inflated)
      : tool_{std::move(tool)}, cache_{std::move(cache)}, max_inflated_{max_inflated} {}

  struct Outcome {
    std::size_t changed = 0;     // files
    std::size_t from_cache = 0;  // of those
  };

  // Replaces files in `folder`. Throws DeployError, and std::filesystem::filesystem_error for a fault of the disk.
  Outcome convert(const std::filesystem::path& folder, Duration time_limit);

 private:
  void run_tool(const std::filesystem::path& staging, Duration time_limit) const;
  void trim_cache() const;

  const std::vector<std::string> tool_;
  const std::filesystem::path cache_;
  const Bytes max_inflated_;
  std::mutex one_at_a_time_;
};

}  // namespace insula
