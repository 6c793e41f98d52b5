#pragma once

#include "runtime/thread.h"
#include "tenancy/app.h"
#include "tenancy/limits/governor.h"

namespace insula::vm {

// Stops the threads that the app has left running and severs the files that it has left open, but for those that a
// shared library or the JDK made on the app's call and goes on using: a static field of the system or a neighbour
// leads to them, or they run the library's own code.
// Waits for a few seconds at most. For a thread that is not attached.
void evict(Vm& vm, Governor& governor, App& app);

}  // namespace insula::vm
