// Getting a thread out of an app's code. A stop is only a point in time: the governor nudges the thread from then on,
// and the thread itself does what the time since calls for, wherever that is safe.
//
//   at once    it is interrupted
//   + 0.25 s   it gets one ThreadDeath, which runs finally blocks and can be caught
//   + 1 s      it gets ThreadDeath again and again, and the app's frames only unlock their monitors
//   + 3 s      other people's code is no longer spared for holding a monitor
#pragma once

#include <optional>

#include "tenancy/supervision.h"

namespace insula::vm {

enum class StopStage : std::uint8_t { interrupting, failing, unwinding, forcing };

struct Stop {
  App& app;
  Deadline since;
  StopStage stage;
  bool ends_thread;  // otherwise it is over when the thread has no frame of the app left
};

// The stop that is due, if any. For the running thread itself, or inside Threads::for_each.
std::optional<Stop> due_stop(const Thread& thread);

// Makes the thread look at its stop, whether it runs, waits or is in a system call. Inside Threads::for_each.
void nudge(Thread& thread, const Stop& stop);

// The calling thread's side, behind the hooks of runtime/tenancy.h.
void interrupt_if_stopped(Thread& self) noexcept;
void stop_at_poll(Thread& self);
void stop_before_parking(Thread& self);
void stop_while_blocked(Thread& self);
bool may_catch_stop(Thread& self, const Method& method, const ExceptionHandler& handler);

// The thread has left the app that it was evicted from. For the calling thread, or in a stopped world.
void end_eviction(Thread& thread);

// Leaves the frames of the calling thread's payer at once, running none of their handlers.
[[noreturn]] void unwind_now(Thread& self);

}  // namespace insula::vm
