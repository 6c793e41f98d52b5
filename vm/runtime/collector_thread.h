// The thread that does the heap's chores: concurrent marking, the pauses around it, and giving memory back.
#pragma once

#include "runtime/thread.h"

namespace insula::vm {

// Starts it if need be. False if no thread is to be had; the next call tries again.
bool wake_collector_thread(Vm& vm);

// For that thread: stops the world for the chore that needs it. It is with the other pauses, in collection.cpp.
void pause_for_chore(Thread& self);

}  // namespace insula::vm
