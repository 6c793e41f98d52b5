#pragma once

#include "runtime/thread.h"

namespace insula::vm {

// The calling thread is about to throw out of LockSupport.park. Cancels its place in the queue of a lock or condition,
// where a dead entry would swallow the wake-up of those behind it. False if that cannot be done just now.
bool leave_lock_queue(Thread& self);

}  // namespace insula::vm
