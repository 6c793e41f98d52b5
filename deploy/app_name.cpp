#include "deploy/app_name.h"

#include <algorithm>

#include "deploy/deploy_error.h"

namespace insula {

void check_app_name(std::string_view name) {
  constexpr std::size_t longest = 128;
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
  if (name.empty() || name.size() > longest || name.front() == '.' || !std::ranges::all_of(name, allowed)) {
    throw DeployError{DeployError::Kind::bad_name, "that is not a valid app name",
                      "Use up to 128 ASCII letters, digits, '-', '_' and '.', and do not start with '.'."};
  }
}

std::string context_path_of(std::string_view name) { return name == "ROOT" ? "" : "/" + std::string{name}; }

}  // namespace insula
