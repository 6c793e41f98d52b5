#pragma once

#include "runtime/thread.h"
#include "tenancy/app.h"

namespace insula::vm {

// A thread is its creator's, unless it is to work for a pool: then it is the pool's. Null stands for the system.
App* owner_of_new_thread(Thread& self, Handle java_thread);

}  // namespace insula::vm
