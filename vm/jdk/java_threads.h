// The life of a java.lang.Thread.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "runtime/thread.h"

namespace insula::vm {

// Null unless the thread is alive. Valid until the next safepoint.
Thread* thread_of(Handle java_thread);

// Runs `java_thread` on a new native thread. Throws OutOfMemoryError.
void start_thread(Thread& self, Handle java_thread);

// A daemon thread of the system tenant, whose body starts in the running state.
void start_service_thread(Thread& self, std::string_view name, std::function<void(Thread&)> body);

// Gives the calling thread, which has none, a java.lang.Thread. Without a name it is numbered.
void create_own_thread_object(Thread& self, Handle group, Handle name);

// Makes the calling native thread a Java thread of the system tenant, in the safe state. Null if it cannot.
// A null group is the main one.
Thread* attach_thread(Vm& vm, const char* name, Handle group, bool is_daemon);

// Reports a pending exception as uncaught, lets those who wait for the thread go on, and leaves the VM.
void detach_thread(Thread& self);

// What ps and top call the calling thread.
void name_native_thread(const std::string& name);

// Sets the flag and wakes the thread, without the side effects of Thread.interrupt on channels.
void interrupt(Thread& thread);

}  // namespace insula::vm
