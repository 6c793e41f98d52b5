// Files whose contents survive a crash. Everything here throws std::filesystem::filesystem_error.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string_view>

namespace insula {

class OpenFile {
 public:
  OpenFile(std::filesystem::path path, int flags, mode_t mode = 0644);
  ~OpenFile();
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  void write(std::string_view bytes);
  void sync();
  int descriptor() const { return descriptor_; }

 private:
  [[noreturn]] void fail(const char* action) const;

  std::filesystem::path path_;
  int descriptor_;
};

// Makes the creation, renaming or removal of the folder's entries durable.
void sync_folder(const std::filesystem::path& folder);

// After a crash, `file` is either as it was or whole.
void write_durably(const std::filesystem::path& file, std::string_view contents, mode_t mode);

// The name is gone on return. The blocks, which can take a disk milliseconds to free, follow. Does not throw.
void remove_without_waiting(const std::filesystem::path& file);

// Removes its file or folder, with all that is in it, when it is destroyed.
class ScratchPath {
 public:
  explicit ScratchPath(std::filesystem::path path) : path_{std::move(path)} {}
  ~ScratchPath();
  ScratchPath(const ScratchPath&) = delete;
  ScratchPath& operator=(const ScratchPath&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace insula
