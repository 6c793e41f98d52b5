// Linking and initialization (JVMS 5.4 and 5.5).
#pragma once

#include <condition_variable>
#include <mutex>

#include "runtime/thread.h"

namespace insula::vm {

// Guards every class's state. Initializers run outside it.
struct InitializationLock {
  std::mutex mutex;
  std::condition_variable state_changed;
};

void link(Thread& self, Class& klass);

// Returns once the class is initialized, or at once if the calling thread is initializing it.
void initialize_slowly(Thread& self, Class& klass);
inline void initialize(Thread& self, Class& klass) {
  if (!klass.is_initialized()) initialize_slowly(self, klass);
}

}  // namespace insula::vm
