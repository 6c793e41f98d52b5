#include "deploy/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <thread>

namespace insula {

OpenFile::OpenFile(std::filesystem::path path, int flags, mode_t mode)
    : path_{std::move(path)}, descriptor_{::open(path_.c_str(), flags | O_CLOEXEC, mode)} {
  if (descriptor_ < 0) fail("cannot open");
}

OpenFile::~OpenFile() { ::close(descriptor_); }

void OpenFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail("cannot write");
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OpenFile::sync() {
  if (::fsync(descriptor_) != 0) fail("cannot sync");
}

void OpenFile::fail(const char* action) const {
  const std::error_code error{errno, std::generic_category()};
  throw std::filesystem::filesystem_error{action, path_, error};
}

void sync_folder(const std::filesystem::path& folder) { OpenFile{folder, O_RDONLY | O_DIRECTORY}.sync(); }

void write_durably(const std::filesystem::path& file, std::string_view contents, mode_t mode) {
  const ScratchPath partial{file.string() + ".partial"};
  std::filesystem::remove(partial.path());
  OpenFile out{partial.path(), O_WRONLY | O_CREAT | O_EXCL, mode};
  out.write(contents);
  out.sync();
  std::filesystem::rename(partial.path(), file);
  sync_folder(file.parent_path());
}

void remove_without_waiting(const std::filesystem::path& file) {
  const int last_user = ::open(file.c_str(), O_RDONLY | O_CLOEXEC);
  ::unlink(file.c_str());
  if (last_user < 0) return;
  try {
    std::thread{::close, last_user}.detach();
  } catch (const std::system_error&) {
    ::close(last_user);
  }
}

ScratchPath::~ScratchPath() {
  std::error_code ignored;  // what is left goes at the next start
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace insula
