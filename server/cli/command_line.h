#pragma once

namespace insula {

// Returns the exit status: 0, 1 if the command failed, or 2 if the command line is wrong.
int run_command_line(int argc, char** argv);

}  // namespace insula
