// Whose each file descriptor is. The JDK's native libraries open and close theirs through here, so whatever kind of
// file, socket or selector an app makes is counted, and what it writes to standard output goes to its own log.
#pragma once

#include <set>

#include "tenancy/app.h"

namespace insula::vm {

// Does nothing unless `library` is one of the JDK's that do I/O.
void watch_descriptors_of(void* library);

std::set<int> descriptors_of(const App& app);

// It passes to the system.
void disown_descriptor(int descriptor);

// Lets go of the file, port or lock behind the descriptor, whose number stays taken: a cleaner may be about to use it.
void sever_descriptor(const App& app, int descriptor);

// Frees the numbers of those that were severed. The others pass to the system.
void release_descriptors(const App& app);

}  // namespace insula::vm
