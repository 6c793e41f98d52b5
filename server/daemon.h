#pragma once

#include "config/config_file.h"

namespace insula {

// Serves until SIGTERM or SIGINT, then drains and ends the process. Throws std::runtime_error, with one line for the
// operator, if it cannot start.
[[noreturn]] void run_daemon(Configuration configuration);

}  // namespace insula
