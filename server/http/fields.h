// Header fields, kept as the text "Name: value\r\n" for each.
#pragma once

#include <optional>
#include <string_view>

namespace insula {

bool equals_in_any_case(std::string_view a, std::string_view b);

std::optional<std::string_view> find_field(std::string_view fields, std::string_view name);

}  // namespace insula
