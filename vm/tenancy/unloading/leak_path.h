#pragma once

#include <optional>

#include "runtime/thread.h"
#include "tenancy/app.h"

namespace insula::vm {

// The shortest path from a root to a class, instance or loader of the app, and what to do about it. Nothing if only
// stale entries, which the JDK would drop in time, lead there. For the pause of a full collection.
std::optional<Leak> find_leak(Thread& self, const App& app);

}  // namespace insula::vm
