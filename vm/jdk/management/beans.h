// What the natives of java.lang.management share. A pool or a collector bean is known to the VM by its name alone.
#pragma once

#include "runtime/collection_log.h"
#include "runtime/thread.h"

namespace insula::vm::management {

// What JVM_GetManagement gives. The JDK's libraries only ask it for its version, as their other natives are ours.
void* native_interface();

// What ThreadMXBean's setters turn on and off. The VM measures either way; the bean only stops telling.
inline std::atomic<bool> tells_cpu_time{true};
inline std::atomic<bool> tells_allocated_bytes{true};

std::int64_t uptime_millis(Clock::time_point at);

// The ones that ManagementFactory hands out.
std::vector<Handle> pool_beans(Thread& self);
std::vector<Handle> manager_beans(Thread& self);
std::string name_of_bean(Thread& self, Handle bean);

Handle new_memory_usage(Thread& self, const MemoryUsage& usage);
Handle new_gc_info(Thread& self, Handle collector_bean, const PastCollection& collection);

// Starts, once, the thread that tells listeners of collections and of crossed thresholds.
void start_notifications(Thread& self);

}  // namespace insula::vm::management
