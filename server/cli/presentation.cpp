#include "server/cli/presentation.h"

#include <fmt/core.h>

#include <algorithm>

namespace insula {

void print_table(const Table& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : rows) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i) fmt::print("{:{}}  ", row[i], widths[i]);
    fmt::print("{}\n", row.back());
  }
}

std::string printable(std::string_view text) {
  std::string safe;
  for (const char byte : text) {
    const bool is_control = (byte >= 0 && byte < ' ' && byte != '\n' && byte != '\t') || byte == '\x7f';
    if (byte != '\r') safe += is_control ? fmt::format("\\x{:02x}", byte) : std::string{byte};
  }
  return safe;
}

std::optional<double> number_at(const boost::json::value& document, std::string_view pointer) {
  boost::json::error_code missing;
  const boost::json::value* found = document.find_pointer(pointer, missing);
  return found != nullptr && found->is_number() ? std::optional{found->to_number<double>()} : std::nullopt;
}

std::string text_at(const boost::json::value& document, std::string_view pointer, std::string_view absent) {
  if (const std::optional<double> number = number_at(document, pointer)) return fmt::format("{}", *number);
  boost::json::error_code missing;
  const boost::json::value* found = document.find_pointer(pointer, missing);
  return found != nullptr && found->is_string() ? printable(found->get_string()) : std::string{absent};
}

std::string mebibytes_at(const boost::json::value& document, std::string_view pointer) {
  const std::optional<double> bytes = number_at(document, pointer);
  return bytes ? fmt::format("{:.1f} MiB", *bytes / (1 << 20)) : "-";
}

}  // namespace insula
