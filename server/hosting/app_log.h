#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace insula {

// The file that an app's output goes to. When it is full it becomes NAME.log.1, and that NAME.log.2, which is the last.
// It is open only while it is written, so it costs an idle app no descriptor and may be moved away at any time.
class AppLog {
 public:
  static constexpr std::uintmax_t max_size = 10 << 20;

  AppLog(std::string app, std::filesystem::path file);
  ~AppLog();
  AppLog(const AppLog&) = delete;
  AppLog& operator=(const AppLog&) = delete;

  // What does not fit on the disk is lost: an app must not fail because it cannot print.
  void write(std::string_view bytes) const;

  // A line of the daemon's own about the app, after the time. Does nothing unless the app has a log.
  static void note(std::string_view app, std::string_view text);

 private:
  const std::string app_;
  const std::filesystem::path file_;
};

}  // namespace insula
