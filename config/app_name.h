// An app is named as Tomcat names a WAR: "shop" is served at /shop, "ROOT" at /, and "a#b" at /a/b. "shop##42" is the
// parallel version 42 of /shop: an app of its own that shares the path.
#pragma once

#include <string>
#include <string_view>

namespace insula {

inline constexpr std::string_view app_name_rule =
    "Use up to 128 ASCII letters, digits, '-', '_' and '.', and do not start with '.'. Write '#' for a '/' in the "
    "path, and '##' before a parallel version.";

// A valid name is safe as a file name and a metric label, and its context path is canonical.
bool is_valid_app_name(std::string_view name);

// "/shop" for shop; empty for ROOT.
std::string context_path_of(std::string_view name);
// "42" for shop##42; empty for shop.
std::string parallel_version_of(std::string_view name);

// The reverse of those two. The name may not be valid.
std::string app_name_for(std::string_view context_path, std::string_view parallel_version);

}  // namespace insula
