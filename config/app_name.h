#pragma once

#include <string>
#include <string_view>

namespace insula {

inline constexpr std::string_view app_name_rule =
    "Use up to 128 ASCII letters, digits, '-', '_' and '.', and do not start with '.'.";

// A valid name is safe as a path segment, a file name and a metric label.
inline bool is_valid_app_name(std::string_view name) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
  return !name.empty() && name.size() <= 128 && name.front() != '.' &&
         name.find_first_not_of(allowed) == std::string_view::npos;
}

// "/shop" for shop; empty for ROOT.
inline std::string context_path_of(std::string_view name) { return name == "ROOT" ? "" : "/" + std::string{name}; }

}  // namespace insula
