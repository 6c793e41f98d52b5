#pragma once

#include <filesystem>
#include <mutex>
#include <string>
#include <unordered_map>

#include "loaders/file_identity.h"

namespace insula {

// Where the jars of the versions that are unpacked lie, by the digest of their contents. A further version takes hard
// links to them, and with the files shares their indexes and surveys (loaders::open_jar). Nothing has to be freed: a
// jar goes with its last link. Callable from any thread.
class UnpackedLibraries {
 public:
  // Puts a link to an intact jar with that digest in the place of `file`. False, with nothing changed, if there is
  // none.
  bool link(const std::string& digest, const std::filesystem::path& file);
  // Takes note of a jar that has been written.
  void add(const std::string& digest, const std::filesystem::path& file);

 private:
  struct Copy {
    std::filesystem::path file;
    loaders::FileIdentity identity;
  };

  void note(const std::string& digest, Copy copy);

  std::mutex mutex_;
  std::unordered_multimap<std::string, Copy> copies_;
  std::size_t size_after_pruning_ = 0;
};

}  // namespace insula
