#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

namespace insula {

// The jars of the versions that are unpacked, by digest. A further version takes hard links to them, and with the files
// shares all that is derived from them (loaders::open_jar). Callable from any thread.
class UnpackedLibraries {
 public:
  struct Library;
  // Keeps a jar on disk and open, even if its version replaces its own link, as a conversion from javax does.
  using Claim = std::shared_ptr<const Library>;

  // `scratch_path` gives a new name on the versions' file system.
  explicit UnpackedLibraries(std::function<std::filesystem::path()> scratch_path)
      : scratch_path_{std::move(scratch_path)} {}

  // Makes `file`, which does not exist, a link to the jar that was packed as `packed_digest` says. Null if there is no
  // intact one.
  Claim link(const std::string& packed_digest, const std::filesystem::path& file);
  // Takes in a jar that has been written. If an equal one is known, `file` becomes a link to that.
  Claim add(const std::string& packed_digest, const std::string& digest, const std::filesystem::path& file);

 private:
  Claim find(const std::string& digest) const;

  const std::function<std::filesystem::path()> scratch_path_;
  std::mutex mutex_;
  std::unordered_map<std::string, Claim::weak_type> by_digest_;
};

}  // namespace insula
