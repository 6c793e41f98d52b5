#include "config/yaml_value.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <set>

#include "config/network.h"
#include "config/quantities.h"

namespace insula {
namespace {

std::string in_lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

// Levenshtein's, with a swap of neighbours as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> earlier(b.size() + 1), previous(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    earlier.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], earlier[j - 2] + 1);
    }
  }
  return row.back();
}

std::string_view nearest(const std::string& typed, const std::vector<std::string_view>& names) {
  const std::string lower = in_lower_case(typed);
  // A name that holds the typed one, or is held in it, is nearer than a short name that merely costs few edits.
  return std::ranges::min(names, {}, [&](std::string_view name) {
    const bool overlaps = name.find(lower) != std::string_view::npos || lower.find(name) != std::string::npos;
    const std::size_t distance = edit_distance(lower, name);
    return std::pair{!overlaps && distance > 2, distance};
  });
}

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional{number} : std::nullopt;
}

}  // namespace

void YamlValue::read_keys(std::initializer_list<Key> keys) const {
  std::vector<std::string_view> names;
  for (const Key& key : keys) names.push_back(key.name);

  const std::vector<YamlValue> given = entries();
  for (const YamlValue& entry : given) {
    if (std::ranges::find(names, entry.name_) != names.end()) continue;
    entry.refuse(fmt::format("unknown key; the nearest valid one is {:?}", nearest(entry.name_, names)));
  }
  for (const Key& key : keys) {
    const auto entry = std::ranges::find(given, key.name, &YamlValue::name_);
    if (entry != given.end() && !entry->is_empty()) key.read(*entry);
  }
}

std::vector<YamlValue> YamlValue::entries() const {
  if (!node_.IsMap() && !is_empty()) expected("keys with values");
  std::vector<YamlValue> entries;
  std::set<std::string> seen;
  for (const auto& entry : node_) {
    if (!entry.first.IsScalar()) refuse("a key must be plain text");
    entries.push_back(child(entry.second, entry.first.Mark(), entry.first.Scalar()));
    if (entry.first.Scalar() == "<<")
      entries.back().refuse("merge keys are not supported. Put what apps share in app_defaults");
    if (!seen.insert(entry.first.Scalar()).second) entries.back().refuse("this key is given twice");
  }
  return entries;
}

std::vector<YamlValue> YamlValue::items() const {
  if (node_.IsScalar()) return {*this};
  if (!node_.IsSequence()) expected("a list");
  std::vector<YamlValue> items;
  for (const YAML::Node& item : node_) items.push_back(child(item, item.Mark(), {}));
  return items;
}

YamlValue YamlValue::child(const YAML::Node& node, const YAML::Mark& mark, const std::string& name) const {
  const std::string quoted = fmt::format("{:?}", name);
  YamlValue child{node, file_};
  child.line_ = mark.line + 1;
  child.name_ = name;
  child.key_path_ = key_path_ + (key_path_.empty() || name.empty() ? "" : ".") + quoted.substr(1, quoted.size() - 2);
  return child;
}

std::string YamlValue::text() const {
  if (!node_.IsScalar()) expected("a single value");
  return node_.Scalar();
}

bool YamlValue::boolean() const {
  bool value = false;
  if (!YAML::convert<bool>::decode(node_, value)) expected("true or false");
  return value;
}

unsigned YamlValue::count(unsigned least) const {
  constexpr unsigned most = 1'000'000'000;
  const auto number = parse_number<unsigned>(text());
  if (!number || *number < least || *number > most) expected(fmt::format("a whole number from {} to {}", least, most));
  return *number;
}

double YamlValue::positive_number() const {
  const auto number = parse_number<double>(text());
  if (!number || !std::isfinite(*number) || *number <= 0) expected("a number above 0");
  return *number;
}

Bytes YamlValue::size(Bytes least) const {
  const auto size = parse_bytes(text());
  if (!size || *size < least) expected(fmt::format("a size of at least {}, such as 256m or 1g", to_string(least)));
  return *size;
}

Duration YamlValue::duration(Duration least) const {
  const auto time = parse_duration(text());
  if (!time || *time < least) expected(fmt::format("a time of at least {}, such as 30s or 5m", to_string(least)));
  return *time;
}

ListenAddress YamlValue::address() const {
  const auto address = parse_listen_address(text());
  if (!address) expected("a host and a port, such as 127.0.0.1:8080");
  return *address;
}

Network YamlValue::network() const {
  const auto network = parse_network(text());
  if (!network) expected("an IP address or a range, such as 10.0.0.0/8");
  return *network;
}

std::filesystem::path YamlValue::path() const {
  if (text().empty()) expected("a path");
  return (file_.parent_path() / text()).lexically_normal();
}

std::size_t YamlValue::index_in(std::initializer_list<std::string_view> names) const {
  const auto* found = std::ranges::find(names, in_lower_case(text()));
  if (found == names.end()) {
    expected(fmt::format("one of {} (the nearest is {:?})", fmt::join(names, ", "), nearest(text(), names)));
  }
  return found - names.begin();
}

std::string YamlValue::locate(std::string_view remark) const {
  return fmt::format("{}:{}: {}{}{}", file_.string(), line_, key_path_, key_path_.empty() ? "" : ": ", remark);
}

void YamlValue::refuse(std::string_view cause) const { throw ConfigError{locate(cause)}; }

void YamlValue::expected(std::string_view what) const {
  constexpr std::size_t longest_quote = 80;
  std::string found = node_.IsMap() ? "keys" : node_.IsSequence() ? "a list" : "nothing";
  if (node_.IsScalar()) found = fmt::format("{:?}", node_.Scalar().substr(0, longest_quote));
  refuse(fmt::format("expected {}, but found {}", what, found));
}

}  // namespace insula
