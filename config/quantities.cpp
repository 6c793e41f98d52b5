#include "config/quantities.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <utility>

namespace insula {
namespace {

using Unit = std::pair<std::string_view, std::uint64_t>;

// A number that is not negative, then one of `units` in any case.
std::optional<std::uint64_t> parse_scaled(std::string_view text, std::initializer_list<Unit> units) {
  constexpr double largest = 1e15;  // exact in a double, and far from overflow in whatever is computed from it
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
  if (error != std::errc{} || !(number >= 0)) return std::nullopt;

  std::string unit{std::find_if(end, text.end(), [](char c) { return c != ' '; }), text.end()};
  std::ranges::transform(unit, unit.begin(), [](unsigned char c) { return std::tolower(c); });
  const auto found = std::ranges::find(units, unit, &Unit::first);
  if (found == units.end() || number * found->second > largest) return std::nullopt;
  return std::llround(number * found->second);
}

// In the first of `units` that divides it, else in the last.
std::string format_scaled(std::uint64_t count, std::initializer_list<Unit> units) {
  const auto* unit =
      std::find_if(units.begin(), units.end() - 1, [&](const Unit& u) { return count > 0 && count % u.second == 0; });
  return fmt::format("{}{}", count / unit->second, unit->first);
}

}  // namespace

std::optional<Bytes> parse_bytes(std::string_view text) {
  constexpr std::uint64_t k = 1 << 10, m = 1 << 20, g = 1 << 30;
  // clang-format off
  const auto count = parse_scaled(text, {{"", 1}, {"b", 1},
                                         {"k", k}, {"kb", k}, {"ki", k}, {"kib", k},
                                         {"m", m}, {"mb", m}, {"mi", m}, {"mib", m},
                                         {"g", g}, {"gb", g}, {"gi", g}, {"gib", g}});
  // clang-format on
  return count ? std::optional{Bytes{*count}} : std::nullopt;
}

std::optional<Duration> parse_duration(std::string_view text) {
  if (text == "0") return Duration{0};
  const auto count = parse_scaled(text, {{"ms", 1}, {"s", 1000}, {"m", 60'000}, {"min", 60'000}, {"h", 3'600'000}});
  constexpr Duration longest = std::chrono::years{10};  // a deadline this far off still fits in nanoseconds
  return count && Duration(*count) <= longest ? std::optional{Duration(*count)} : std::nullopt;
}

std::optional<ListenAddress> parse_listen_address(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  } else if (host.find(':') != std::string_view::npos) {
    return std::nullopt;
  }
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.begin() + colon + 1, text.end(), port);
  if (error != std::errc{} || end != text.end() || host.empty() || host.find_first_of(" /") != std::string_view::npos) {
    return std::nullopt;
  }
  return ListenAddress{std::string{host}, port};
}

std::string to_string(Bytes size) {
  return format_scaled(size.count, {{" GiB", 1 << 30}, {" MiB", 1 << 20}, {" KiB", 1 << 10}, {" bytes", 1}});
}

std::string to_string(Duration time) {
  return format_scaled(time.count(), {{"h", 3'600'000}, {"m", 60'000}, {"s", 1000}, {"ms", 1}});
}

std::string to_string(const ListenAddress& address) {
  const bool is_ipv6 = address.host.find(':') != std::string::npos;
  return is_ipv6 ? fmt::format("[{}]:{}", address.host, address.port)
                 : fmt::format("{}:{}", address.host, address.port);
}

}  // namespace insula
