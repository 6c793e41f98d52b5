#pragma once

#include "deploy/descriptor/web_module.h"

namespace insula::descriptor {

// Throws DeployError, with a guess at what was meant, if the app would answer no request and run no code.
void check_has_purpose(const WebModule& module, const Contents& app);

}  // namespace insula::descriptor
