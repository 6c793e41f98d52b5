#pragma once

#include "runtime/thread.h"

namespace insula::vm {

// The calling thread has long been waiting to lock `object`. If the JDK hands that object to everybody (a string
// literal, a small Integer, Boolean.TRUE, String.class) and another app's own code has locked it, the two share it only
// by accident, and each gets a lock of its own.
void split_if_shared_by_accident(Thread& self, Handle object);

}  // namespace insula::vm
