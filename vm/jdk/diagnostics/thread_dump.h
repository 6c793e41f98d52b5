#pragma once

#include <string>

#include "runtime/thread.h"

namespace insula::vm {

// Every thread's stack and locks, and the deadlocks, in the format of jstack. Works when the heap is full.
std::string thread_dump(Thread& self);
// The part of it about some threads.
std::string thread_dump(Thread& self, FunctionRef<bool(const Thread&)> is_wanted);

// From now on SIGQUIT prints one on standard output.
void dump_threads_on_quit(Thread& self);

// "java.lang.Thread.run(java.base@17/Thread.java:840)".
std::string describe_call(const Activation& call);

// Without running Java.
std::string name_of_thread(Thread& self, Handle java_thread);

}  // namespace insula::vm
