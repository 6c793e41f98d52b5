#pragma once

#include "runtime/options.h"
#include "runtime/vm.h"

namespace insula::vm {

// Creates the process's VM, boots the class library, and leaves the calling thread attached as "main", in the safe
// state. Throws std::runtime_error. A process gets one try.
Thread& boot(Options options, JavaVM& java_vm);

// Makes the boot give its VM a layer for tenants.
void boot_with_tenancy(Tenancy& (*make)(Vm& vm));

// Null until boot has returned.
Vm* booted_vm();

}  // namespace insula::vm
