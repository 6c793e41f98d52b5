#pragma once

#include "runtime/vm.h"

namespace insula::vm {

// Puts tenancy's own code around the methods of `klass` through which an app would reach the whole process.
void wrap_methods_of(Vm& vm, Class& klass);

}  // namespace insula::vm
