// The last resort for an app that something still points at. Its holders keep objects with an identity; the memory
// behind them comes back.
//
// The app's own classes are never changed, only left behind: every object is pointed at a husk instead. So whatever
// this overlooks keeps the app in memory, and dangles nowhere.
#pragma once

#include "runtime/thread.h"
#include "tenancy/app.h"

namespace insula::vm {

// Makes compiled code stop taking the app's classes for the only ones of their kind.
void prepare_for_hollowing(Thread& self, const App& app);

// For the pause of a full collection. Does nothing while a thread is in the app's code. If other classes or native
// code have linked against the app's classes, those stay, and only their fields are cleared.
void hollow(Thread& self, const App& app);

}  // namespace insula::vm
