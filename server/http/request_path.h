#pragma once

#include <string>
#include <string_view>

namespace insula {

// The path of an origin-form target, by Servlet 6.1 section 3.5.2. Throws BadRequest for what that calls suspicious.
std::string canonical_path(std::string_view target);

}  // namespace insula
