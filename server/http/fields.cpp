#include "server/http/fields.h"

#include <algorithm>

namespace insula {

bool equals_in_any_case(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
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

std::vector<std::string_view> list_field(std::string_view fields, std::string_view name) {
  std::vector<std::string_view> items;
  while (const std::optional<std::string_view> value = find_field(fields, name)) {
    for (std::size_t at = 0; at < value->size();) {
      const std::size_t end = std::min(value->find(',', at), value->size());
      if (const std::string_view item = trimmed(value->substr(at, end - at)); !item.empty()) items.push_back(item);
      at = end + 1;
    }
    fields.remove_prefix(std::min<std::size_t>(value->data() + value->size() + 2 - fields.data(), fields.size()));
  }
  return items;
}

}  // namespace insula
