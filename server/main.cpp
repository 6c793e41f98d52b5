#include "server/cli/command_line.h"

int main(int argc, char** argv) { return insula::run_command_line(argc, argv); }
