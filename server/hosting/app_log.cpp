#include "server/hosting/app_log.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <unistd.h>

#include <map>
#include <mutex>

namespace insula {
namespace {

// Never destroyed: apps print while the process exits.
struct LogFiles {
  std::mutex mutex;  // also keeps two writers from rotating one file twice
  std::multimap<std::string, std::filesystem::path, std::less<>> by_app;
};
LogFiles& log_files() {
  static auto& files = *new LogFiles;
  return files;
}

void rotate_if_full(const std::filesystem::path& file) {
  const std::lock_guard lock{log_files().mutex};
  std::error_code ignored;
  if (std::filesystem::file_size(file, ignored) < AppLog::max_size || ignored) return;
  std::filesystem::rename(file.native() + ".1", file.native() + ".2", ignored);
  std::filesystem::rename(file, file.native() + ".1", ignored);
}

void append_to_log(const std::filesystem::path& file, std::string_view bytes) {
  const int descriptor = ::open(file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0640);
  if (descriptor < 0) return;
  const bool is_full = ::write(descriptor, bytes.data(), bytes.size()) > 0 &&
                       ::lseek(descriptor, 0, SEEK_CUR) >= static_cast<off_t>(AppLog::max_size);
  ::close(descriptor);
  if (is_full) rotate_if_full(file);
}

}  // namespace

AppLog::AppLog(std::string app, std::filesystem::path file) : app_{std::move(app)}, file_{std::move(file)} {
  const std::lock_guard lock{log_files().mutex};
  log_files().by_app.emplace(app_, file_);
}

AppLog::~AppLog() {
  const std::lock_guard lock{log_files().mutex};
  log_files().by_app.erase(log_files().by_app.find(app_));
}

void AppLog::write(std::string_view bytes) const { append_to_log(file_, bytes); }

void AppLog::note(std::string_view app, std::string_view text) {
  std::unique_lock lock{log_files().mutex};
  const auto found = log_files().by_app.find(app);
  if (found == log_files().by_app.end()) return;
  const std::filesystem::path file = found->second;
  lock.unlock();
  append_to_log(file, fmt::format("{:%F %T} [insula] {}\n", fmt::localtime(std::time(nullptr)), text));
}

}  // namespace insula
