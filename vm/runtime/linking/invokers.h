#pragma once

#include "runtime/vm.h"

namespace insula::vm {

// How a method is run until a compiler or a native binding takes over.
Invoker first_invoker(const Vm& vm, const ClassImage& image, const MethodInfo& method);

}  // namespace insula::vm
