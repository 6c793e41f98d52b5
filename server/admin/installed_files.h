#pragma once

#include <string>

#include "server/http/dispatcher.h"

namespace insula {

// One of the dashboard's files, or the OpenAPI description. `name` is one segment of a path.
Reply installed_file_reply(const std::string& name);

}  // namespace insula
