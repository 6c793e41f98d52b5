#include "support/check.h"

#include <cstdio>
#include <cstdlib>

namespace insula::vm {

void fatal(std::string_view message, std::source_location where) {
  std::fprintf(stderr, "insula: fatal error in the VM: %.*s (%s:%u)\n", static_cast<int>(message.size()),
               message.data(), where.file_name(), where.line());
  std::abort();
}

}  // namespace insula::vm
