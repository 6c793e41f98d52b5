#include "tenancy/stopping/stops.h"

#include <csignal>

#include "classfile/bytecode.h"
#include "runtime/calls.h"
#include "runtime/linking/loading.h"
#include "runtime/vm.h"
#include "tenancy/jdk/lock_queues.h"
#include "tenancy/stopping/position.h"

namespace insula::vm {
namespace {

using namespace std::chrono_literals;

constexpr auto time_until_failing = 250ms;
constexpr auto time_until_unwinding = 1s;
constexpr auto time_until_forcing = 3s;
constexpr auto time_between_interrupts = 100ms;
// Code that is not the app's gets this long to return by itself, or to finish its clean-up.
constexpr auto foreign_code_grace = 100ms;
// An error in an initializer fails the class for good, which is too much for one slow request.
constexpr auto initializer_grace = 30s;
// When forcing, a delicate method protects only itself and its helpers.
constexpr std::size_t delicate_depth_when_forcing = 3;

constexpr ThrowableName thread_death{"java/lang/ThreadDeath"};

// Its handler does nothing, so a system call fails with EINTR. The JDK uses the two signals above it.
int kick_signal() {
  static const int number = [] {
    struct sigaction action{};
    action.sa_handler = [](int) {};
    sigaction(SIGRTMAX - 3, &action, nullptr);
    return SIGRTMAX - 3;
  }();
  return number;
}

// The due stop, unless there is nothing to stop or it has to wait.
std::optional<Stop> pressing_stop(Thread& self) {
  std::optional<Stop> stop = due_stop(self);
  if (!stop || is_sheltered(self)) return std::nullopt;
  if (stop->ends_thread) return stop;
  if (!has_frames_of(self, stop->app)) {
    if (self.supervision->evicted_from != nullptr) end_eviction(self);
    return std::nullopt;
  }
  if (!stop->app.is_stopped() && Clock::now() < stop->since + initializer_grace && is_in_initializer(self))
    return std::nullopt;
  return stop;
}

void interrupt_now_and_then(Thread& self) {
  StopProgress& progress = self.supervision->stop;
  if (Clock::now() < progress.next_interrupt || self.object == Ref::null) return;
  progress.next_interrupt = deadline_after(time_between_interrupts);
  progress.has_begun = true;
  Handle{&self.object}.set(self.vm.known.thread_interrupted, true);
}

bool is_error_due(const Thread& self, const Stop& stop) {
  return stop.stage >= StopStage::unwinding || (stop.stage == StopStage::failing && !self.supervision->stop.has_thrown);
}

bool is_in_grace(const Thread& self, const Stop& stop) {
  const Deadline first_end = stop.since + time_until_failing + foreign_code_grace;
  return stop.stage != StopStage::forcing &&
         Clock::now() < std::max(first_end, self.supervision->stop.spares_foreign_code_until);
}

bool may_throw_here(Thread& self, const Stop& stop, Moment moment) {
  if (is_at_code_of(self, stop.app)) return true;
  if (stop.stage == StopStage::forcing)
    return !is_in_delicate_code(self, stop.app, moment, delicate_depth_when_forcing);
  return !is_in_grace(self, stop) && !is_in_delicate_code(self, stop.app, moment) &&
         !holds_foreign_monitor(self, stop.app);
}

[[noreturn]] void throw_thread_death(Thread& self, const Stop& stop) {
  StopProgress& progress = self.supervision->stop;
  progress.has_begun = progress.has_thrown = true;
  progress.is_unwinding = stop.stage >= StopStage::unwinding;
  const std::string reason =
      stop.app.is_stopped() || stop.app.is_closing ? stop.app.name + " is being stopped" : "the request's time is up";

  const Shelter shelter{self};
  const Handle death = new_throwable(self, thread_death, {});
  death.set(self.vm.known.throwable_message, new_string(self, reason));
  progress.spares_foreign_code_until = deadline_after(foreign_code_grace);
  if (progress.is_unwinding) self.request_poll();  // compiled code that catches it meets the next one soon
  raise(self, death);
}

// What javac and ecj put around a synchronized block: at most a store and a load, then monitorexit.
bool only_unlocks(const Code& code, const ExceptionHandler& handler) {
  Bci bci = handler.handler;
  for (const Opcode optional : {Opcode::astore, Opcode::aload}) {
    if (const Instruction next = decode(code, bci); next.opcode == optional) bci = next.next();
  }
  return handler.catch_type == 0 && decode(code, bci).opcode == Opcode::monitorexit;
}

}  // namespace

std::optional<Stop> due_stop(const Thread& thread) {
  const Supervision& supervision = *thread.supervision;
  App* app = supervision.owner;
  Deadline since = supervision.work_deadline;
  const bool ends_thread = app != nullptr && app->is_stopped();
  if (ends_thread) {
    since = std::min(since, app->stopped_at.load());
  } else if (App* host = supervision.evicted_from) {
    app = host;
    since = std::min(since, host->stopped_at.load());
  }
  if (app == nullptr || since == never) return std::nullopt;

  const Clock::duration age = Clock::now() - since;
  if (age < 0s) return std::nullopt;
  const StopStage stage = age < time_until_failing     ? StopStage::interrupting
                          : age < time_until_unwinding ? StopStage::failing
                          : age < time_until_forcing   ? StopStage::unwinding
                                                       : StopStage::forcing;
  return Stop{*app, since, stage, ends_thread};
}

void nudge(Thread& thread, const Stop& stop) {
  thread.request_poll();
  thread.wake();
  const bool is_in_native = !thread.is_running() && thread.status == ThreadStatus::runnable && thread.native_id != 0;
  if (stop.stage == StopStage::interrupting || !is_in_native) return;
  thread.supervision->was_kicked = true;
  pthread_kill(thread.native_thread, kick_signal());
}

void interrupt_if_stopped(Thread& self) noexcept {
  if (pressing_stop(self)) interrupt_now_and_then(self);
}

void stop_at_poll(Thread& self) {
  // While it waits for the app's next frame the thread polls at every call, so that case comes first and is quick.
  if (const std::optional<Stop> stop = due_stop(self);
      stop && is_error_due(self, *stop) && is_in_grace(self, *stop) && !is_at_code_of(self, stop->app)) {
    return self.request_poll();
  }
  const std::optional<Stop> stop = pressing_stop(self);
  if (!stop) return;
  interrupt_now_and_then(self);
  if (!is_error_due(self, *stop)) return;
  if (may_throw_here(self, *stop, Moment::any)) throw_thread_death(self, *stop);
  self.request_poll();
}

void stop_before_parking(Thread& self) {
  const std::optional<Stop> stop = pressing_stop(self);
  if (!stop || !is_error_due(self, *stop) || !may_throw_here(self, *stop, Moment::parking)) return;
  const std::shared_ptr<App> kept = stop->app.shared_from_this();
  if (leave_lock_queue(self)) throw_thread_death(self, *stop);
}

// The handler that unlocks runs without the lock, which is only forgiven while unwinding.
void stop_while_blocked(Thread& self) {
  const std::optional<Stop> stop = pressing_stop(self);
  if (!stop || stop->stage < StopStage::unwinding) return;
  if (stop->stage == StopStage::forcing || may_throw_here(self, *stop, Moment::any)) throw_thread_death(self, *stop);
}

bool may_catch_stop(Thread& self, const Method& method, const ExceptionHandler& handler) {
  if (!self.supervision->stop.is_unwinding || is_sheltered(self) || !pending_is(self, thread_death)) return true;
  const std::optional<Stop> stop = due_stop(self);
  if (!stop) return true;
  if (belongs_to(*method.holder, stop->app)) return only_unlocks(method.code(), handler);
  return handler.catch_type == 0 || !stop->ends_thread;
}

void end_eviction(Thread& thread) {
  Supervision& supervision = *thread.supervision;
  supervision.evicted_from = nullptr;
  supervision.stop = {};
  if (supervision.owner == nullptr) supervision.work_deadline = never;
}

void unwind_now(Thread& self) {
  Supervision& supervision = *self.supervision;
  if (supervision.owner != payer_of(self)) supervision.evicted_from = payer_of(self);
  supervision.work_deadline = Clock::now() - time_until_unwinding;
  throw_thread_death(self, *due_stop(self));
}

}  // namespace insula::vm
