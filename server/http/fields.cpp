#include "server/http/fields.h"

#include <algorithm>

namespace insula {

bool equals_in_any_case(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

std::optional<std::string_view> find_field(std::string_view fields, std::string_view name) {
  for (std::size_t end = fields.find('\r'); end != std::string_view::npos; end = fields.find('\r')) {
    const std::string_view line = fields.substr(0, end);
    if (line.size() > name.size() + 1 && line[name.size()] == ':' &&
        equals_in_any_case(line.substr(0, name.size()), name)) {
      return line.substr(name.size() + 2);
    }
    fields.remove_prefix(std::min(end + 2, fields.size()));
  }
  return std::nullopt;
}

}  // namespace insula
