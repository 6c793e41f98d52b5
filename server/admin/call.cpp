#include "server/admin/call.h"

#include <fmt/core.h>

#include <boost/url/pct_string_view.hpp>
#include <charconv>

#include "server/http/request_head.h"

namespace insula {

// Split by hand, since Tomcat's clients leave characters such as '#' and '[' unescaped, which a URL parser refuses.
std::optional<std::string> AdminCall::parameter(std::string_view key) const {
  const std::string_view head = exchange.head();
  std::string_view rest = head.substr(0, head.find(' ', head.find(' ') + 1));
  for (std::size_t mark = rest.find('?'); mark != std::string_view::npos; mark = rest.find('&')) {
    rest.remove_prefix(mark + 1);
    const std::string_view pair = rest.substr(0, rest.find('&'));
    if (pair.substr(0, pair.find('=')) != key) continue;
    std::string spaced{pair.substr(std::min(key.size() + 1, pair.size()))};
    std::ranges::replace(spaced, '+', ' ');
    const auto value = boost::urls::make_pct_string_view(spaced);
    if (!value) throw BadRequest{400, fmt::format("the parameter {} is badly percent-encoded", key)};
    return value->decode();
  }
  return std::nullopt;
}

std::optional<std::uint64_t> AdminCall::number(std::string_view key) const {
  const std::optional<std::string> text = parameter(key);
  if (!text) return std::nullopt;
  std::uint64_t value = 0;
  const auto [rest, error] = std::from_chars(text->data(), text->data() + text->size(), value);
  if (error != std::errc{} || *rest != '\0') {
    throw BadRequest{400, fmt::format("the parameter {} must be a whole number", key)};
  }
  return value;
}

Deployer::Upload AdminCall::body() const {
  return {exchange.content_length(), [this](std::span<char> into) { return exchange.read(into); }};
}

Reply text_reply(std::string text) {
  return {200,
          "Content-Type: text/plain; charset=utf-8\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n",
          std::move(text)};
}

}  // namespace insula
