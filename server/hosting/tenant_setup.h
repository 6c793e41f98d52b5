// A version's settings and callbacks, in the VM's terms.
#pragma once

#include "deploy/app_version.h"

namespace insula {

vm::TenantLimits tenant_limits(const AppLimits& limits);

// The tenant's output goes to the app's log, and what the VM has to say about it there and to the daemon's.
vm::TenantSetup tenant_setup(const AppVersion& version);

}  // namespace insula
