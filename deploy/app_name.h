#pragma once

#include <string>
#include <string_view>

namespace insula {

// Throws DeployError unless `name` is safe as a path segment, a file name and a metric label.
void check_app_name(std::string_view name);

// "/shop" for shop; empty for ROOT.
std::string context_path_of(std::string_view name);

}  // namespace insula
