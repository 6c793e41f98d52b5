#pragma once

#include <sys/stat.h>

#include <compare>
#include <filesystem>
#include <optional>

namespace insula::loaders {

// Equal for the hard links to a file, for as long as nobody writes to it.
struct FileIdentity {
  static std::optional<FileIdentity> of(const std::filesystem::path& file) {
    struct stat status{};
    if (::stat(file.c_str(), &status) != 0) return std::nullopt;
    return FileIdentity{status.st_dev, status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  }

  auto operator<=>(const FileIdentity&) const = default;

  dev_t device;
  ino_t inode;
  off_t size;
  time_t modified_seconds;
  long modified_nanoseconds;
};

}  // namespace insula::loaders
