// Stack traces. A throwable records its frames compactly, and makes StackTraceElements only when asked.
#pragma once

#include <span>
#include <vector>

#include "runtime/thread.h"

namespace insula::vm {

// As HotSpot's MaxJavaStackTraceDepth.
inline constexpr std::size_t max_backtrace_depth = 1024;

// Records the caller's frames, leaving out the throwable's own constructors.
void record_backtrace(Thread& self, Handle throwable);
// Lets go of its classes. The stack trace is then empty, unless it has been asked for before.
void forget_backtrace(Thread& self, Handle throwable);

// Their classes live as long as the throwable.
std::vector<Activation> activations_in(Thread& self, Handle throwable);

void fill_stack_trace_element(Thread& self, Handle element, const Activation& activation);

// A StackTraceElement[], or null unless the thread is alive. Stops the world for another thread.
Handle stack_trace_of(Thread& self, Handle java_thread, std::size_t max_depth);

// A StackTraceElement[]. The caller keeps the activations' classes alive.
Handle new_stack_trace(Thread& self, std::span<const Activation> activations);

}  // namespace insula::vm
