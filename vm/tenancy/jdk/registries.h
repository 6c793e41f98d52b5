// An app's entries in what the JDK keeps for all apps together: thread groups, JDBC drivers, time zones, remote
// objects, zip file systems and file locks.
#pragma once

#include "runtime/thread.h"
#include "tenancy/app.h"

namespace insula::vm {

// Moves the calling thread into the app's own thread group.
void join_thread_group(Thread& self, App& app);

// Starts the thread that serves the calling app's own queue of finalizers, so that one which hangs delays no neighbour.
void start_finalizer_thread(Thread& self);

// Runs the calling app's shutdown hooks, and deletes the files that it has asked to be deleted on exit.
void run_own_exit_hooks(Thread& self);

// The app has stopped.
void prune_registries(Thread& self, App& app);

// A FileChannel that is left open keeps its locks in a table of the JDK's, where they would refuse the next version.
bool holds_file_locks(Object* object);
void forget_file_locks(Thread& self, Handle channel);

}  // namespace insula::vm
