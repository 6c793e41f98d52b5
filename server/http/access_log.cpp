#include "server/http/access_log.h"

#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/rotating_file_sink.h>

#include "config/settings.h"
#include "server/http/fields.h"

namespace insula {
namespace {

constexpr Bytes access_log_size = mib(100);
constexpr unsigned earlier_access_logs = 5;

// As nginx does it, so that a client cannot end a quoted field or write to a terminal.
std::string loggable(std::string_view text) {
  std::string safe;
  for (const unsigned char byte : text) {
    if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\') {
      safe += fmt::format("\\x{:02X}", byte);
    } else {
      safe += static_cast<char>(byte);
    }
  }
  return safe.empty() ? "-" : safe;
}

}  // namespace

AccessLog::AccessLog(const std::filesystem::path& file) {
  try {
    lines_ = std::make_shared<spdlog::logger>("access", std::make_shared<spdlog::sinks::rotating_file_sink_mt>(
                                                            file, access_log_size.count, earlier_access_logs));
  } catch (const spdlog::spdlog_ex& error) {
    throw std::runtime_error{fmt::format("cannot write http.access_log: {}", error.what())};
  }
  // The client comes before the time, so it travels as the message's "function name".
  lines_->set_pattern("%! - - [%d/%b/%Y:%T +0000] %v", spdlog::pattern_time_type::utc);
}

void AccessLog::record(std::string_view client, const RequestHead& head, unsigned status, std::uint64_t body_bytes,
                       std::chrono::nanoseconds time) const {
  const std::string address{client};
  const auto field = [&](std::string_view name) { return loggable(find_field(head.fields(), name).value_or("")); };
  lines_->log(spdlog::source_loc{"", 1, address.c_str()}, spdlog::level::info, R"("{}" {} {} "{}" "{}" {:.6f})",
              loggable(std::string_view{head.text}.substr(0, head.text.find('\r'))), status, body_bytes,
              field("Referer"), field("User-Agent"), std::chrono::duration<double>{time}.count());
}

void AccessLog::flush() const { lines_->flush(); }

}  // namespace insula
