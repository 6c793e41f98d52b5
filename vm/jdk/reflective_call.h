// Method.invoke and Constructor.newInstance, and the conversions that reflection applies to values.
#pragma once

#include "runtime/allocation.h"

namespace insula::vm {

// The identity or a widening primitive conversion (JLS 5.1.2). Throws IllegalArgumentException.
Slot widen(Thread& self, Unboxed value, Kind to);

// These take the reflected member and an Object[] or null, and wrap what the callee throws in
// InvocationTargetException.
Handle invoke_reflected_method(Thread& self, Handle method, Handle receiver, Handle arguments);
Handle invoke_reflected_constructor(Thread& self, Handle constructor, Handle arguments);

}  // namespace insula::vm
