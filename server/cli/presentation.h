// The admin API's documents as text for a terminal.
#pragma once

#include <boost/json/value.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace insula {

using Table = std::vector<std::vector<std::string>>;  // the first row is the heading

void print_table(const Table& rows);

// Without the control characters by which an app's output could command a terminal.
std::string printable(std::string_view text);

// These take a JSON pointer. The texts are "-" for what is absent.
std::optional<double> number_at(const boost::json::value& document, std::string_view pointer);
std::string text_at(const boost::json::value& document, std::string_view pointer, std::string_view absent = "-");
std::string mebibytes_at(const boost::json::value& document, std::string_view pointer);

}  // namespace insula
