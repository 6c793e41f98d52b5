// A signal handler can do next to nothing, so signals are passed on to a Java thread.
#pragma once

#include "runtime/thread.h"

namespace insula::vm {

using SignalAction = void (*)(Thread& self, int number);

// From now on `action` runs on the dispatcher thread, which the first call starts, each time the signal arrives.
void dispatch_signal(Thread& self, int number, SignalAction action);

// Whether that is still the signal's disposition.
bool is_dispatched(int number);

}  // namespace insula::vm
