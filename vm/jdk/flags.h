// The VM's flags, in HotSpot's spelling. docs/java.md lists them.
#pragma once

#include <string>
#include <vector>

#include "runtime/options.h"

namespace insula::vm {

// Throws std::runtime_error, naming the flag. With `ignore_unknown`, passes over -X flags that it does not know.
Options parse_flags(std::vector<std::string> flags, bool ignore_unknown);

// Whether a property configures the JDK's remote JMX, which is all that it takes to have it started.
bool wants_jmx_agent(const Options& options);

}  // namespace insula::vm
