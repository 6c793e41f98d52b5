#include "server/http/response_framing.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <utility>

#include "server/http/fields.h"
#include "server/http/request_parser.h"

namespace insula {
namespace {

// Spelled by hand because strftime follows the locale, which the JDK sets.
const std::string& date_field() {
  static constexpr std::array days{"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
  static constexpr std::array months{"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                     "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
  thread_local std::time_t second = 0;
  thread_local std::string field;
  if (const std::time_t now = std::time(nullptr); now != second) {
    second = now;
    std::tm t{};
    ::gmtime_r(&now, &t);
    field = fmt::format("Date: {}, {:02} {} {} {:02}:{:02}:{:02} GMT\r\n", days[t.tm_wday], t.tm_mday, months[t.tm_mon],
                        t.tm_year + 1900, t.tm_hour, t.tm_min, t.tm_sec);
  }
  return field;
}

}  // namespace

ResponseFraming::ResponseFraming(Client client, unsigned status, std::string_view fields,
                                 std::optional<std::uint64_t> length)
    : status_{status}, keep_alive_{client.keep_alive} {
  constexpr std::size_t room_for_our_fields = 160;
  head_.reserve(fields.size() + room_for_our_fields);
  head_.append("HTTP/1.1 ").append(std::to_string(status)).append(" ").append(reason_phrase(status)).append("\r\n");
  head_.append(fields);
  if (!find_field(fields, "Date")) head_.append(date_field());

  const bool upgrades = status == 101;
  if (upgrades) {
    mode_ = Mode::until_close;
  } else if (status >= 200 && status != 204 && status != 304) {
    if (length) head_.append("Content-Length: ").append(std::to_string(*length)).append("\r\n");
    if (!client.wants_head_only)
      mode_ = length ? Mode::counted : client.is_http_1_1 ? Mode::chunked : Mode::until_close;
  }
  if (mode_ == Mode::chunked) head_.append("Transfer-Encoding: chunked\r\n");
  remaining_ = length.value_or(0);

  const bool says_close = equals_in_any_case(find_field(fields, "Connection").value_or(""), "close");
  if (says_close || mode_ == Mode::until_close) keep_alive_ = false;
  if (!keep_alive_ && !says_close && !upgrades) head_.append("Connection: close\r\n");
  if (keep_alive_ && !client.is_http_1_1) head_.append("Connection: keep-alive\r\n");
  head_.append("\r\n");
}

ResponseFraming::Frame ResponseFraming::frame(std::uint64_t offered) {
  Frame frame{.before = std::exchange(head_, {}), .body_size = finished_ || mode_ == Mode::no_body ? 0 : offered};
  if (mode_ == Mode::counted) {
    frame.body_size = std::min(frame.body_size, remaining_);
    remaining_ -= frame.body_size;
  } else if (mode_ == Mode::chunked && frame.body_size > 0) {
    frame.before += fmt::format("{:x}\r\n", frame.body_size);
    frame.after = "\r\n";
  }
  body_bytes_ += frame.body_size;
  return frame;
}

ResponseFraming::Frame ResponseFraming::last_frame(std::uint64_t offered, std::string_view trailers) {
  Frame last = frame(offered);
  if (!std::exchange(finished_, true) && mode_ == Mode::chunked)
    last.after.append("0\r\n").append(trailers).append("\r\n");
  return last;
}

}  // namespace insula
