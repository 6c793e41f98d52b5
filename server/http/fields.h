// Header fields, kept as the text "Name: value\r\n" for each.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace insula {

bool equals_in_any_case(std::string_view a, std::string_view b);

std::string_view trimmed(std::string_view text);

// The first of that name.
std::optional<std::string_view> find_field(std::string_view fields, std::string_view name);
// The comma-separated items of all the fields of that name.
std::vector<std::string_view> list_field(std::string_view fields, std::string_view name);

}  // namespace insula
