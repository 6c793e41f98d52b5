#include "server/admin/log_reader.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sstream>

#include "server/http/request_head.h"

namespace insula {
namespace {

// One generation of a log. Its inode stays the same when it is renamed, and is 0 if there is no such file.
class LogPart {
 public:
  explicit LogPart(const std::filesystem::path& file) : descriptor_{::open(file.c_str(), O_RDONLY | O_CLOEXEC)} {
    if (descriptor_ >= 0) ::fstat(descriptor_, &status_);
  }
  ~LogPart() {
    if (descriptor_ >= 0) ::close(descriptor_);
  }
  LogPart(const LogPart&) = delete;
  LogPart& operator=(const LogPart&) = delete;

  std::uint64_t inode() const { return status_.st_ino; }
  std::uint64_t size() const { return status_.st_size; }

  LogExcerpt from(std::uint64_t offset) const {
    std::string text(std::min(size() - offset, max_log_excerpt.count), '\0');
    text.resize(std::max<ssize_t>(0, ::pread(descriptor_, text.data(), text.size(), static_cast<off_t>(offset))));
    std::string cursor = fmt::format("{}.{}", inode(), offset + text.size());
    return {std::move(text), std::move(cursor)};
  }

  LogExcerpt last(std::uint64_t bytes) const { return from(size() - std::min(size(), bytes)); }

 private:
  const int descriptor_;
  struct stat status_{};
};

std::filesystem::path rotated(std::filesystem::path file) { return file += ".1"; }

// Where the last `lines` lines begin; npos if the text has no more than that.
std::size_t start_of_last(std::string_view text, std::uint64_t lines) {
  if (lines == 0) return text.size();
  if (text.ends_with('\n')) text.remove_suffix(1);
  for (; lines > 0; --lines) {
    const std::size_t line_break = text.rfind('\n');
    if (line_break == std::string_view::npos) return line_break;
    text = text.substr(0, line_break);
  }
  return text.size() + 1;
}

}  // namespace

LogExcerpt read_log_tail(const std::filesystem::path& file, std::uint64_t lines) {
  const LogPart current{file};
  LogExcerpt tail = current.last(max_log_excerpt.count);
  if (start_of_last(tail.text, lines) == std::string_view::npos) {
    const LogPart earlier{rotated(file)};
    if (earlier.inode() != current.inode()) {
      tail.text.insert(0, earlier.last(max_log_excerpt.count - tail.text.size()).text);
    }
  }
  if (const std::size_t start = start_of_last(tail.text, lines); start != std::string_view::npos) {
    tail.text.erase(0, start);
  }
  return tail;
}

LogExcerpt read_log_after(const std::filesystem::path& file, const std::string& cursor) {
  std::uint64_t inode = 0;
  std::uint64_t offset = 0;
  char dot = 0;
  if (!(std::istringstream{cursor} >> inode >> dot >> offset) || dot != '.') {
    throw BadRequest{400, "the parameter after must be the Log-Cursor of an earlier answer"};
  }
  const LogPart current{file};
  if (current.inode() == inode) return current.from(offset <= current.size() ? offset : 0);
  const LogPart earlier{rotated(file)};
  return earlier.inode() == inode && offset < earlier.size() ? earlier.from(offset) : current.from(0);
}

}  // namespace insula
