#include "jdk/signal_dispatcher.h"

#include <array>
#include <cerrno>
#include <csignal>

#include "jdk/java_threads.h"
#include "runtime/exceptions.h"

namespace insula::vm {
namespace {

// Signals belong to the process, and so does this.
std::array<std::atomic<SignalAction>, NSIG> signal_actions;
std::array<std::atomic<unsigned>, NSIG> pending_signals;
std::atomic<std::uint32_t> signals_received;
std::atomic<bool> has_signal_dispatcher;

void note_signal(int number) {
  const ScopedValue keep_errno{errno, 0};
  ++pending_signals[number];
  ++signals_received;
  futex_wake_one(signals_received);
}

void run_signal_dispatcher(Thread& self) {
  for (;;) {
    const std::uint32_t seen = signals_received;
    for (int number = 1; number < NSIG; ++number) {
      for (; pending_signals[number] != 0; --pending_signals[number]) {
        const HandleScope scope{self};
        catch_pending([&] { signal_actions[number].load()(self, number); });
        if (const Handle failure = self.take_exception()) {
          fmt::print(stderr, "Signal {} was not handled: {}\n", number, describe_throwable(self, failure));
        }
      }
    }
    const SafeRegion away{self};
    futex_wait(signals_received, seen);
  }
}

}  // namespace

void dispatch_signal(Thread& self, int number, SignalAction action) {
  if (!has_signal_dispatcher.exchange(true)) start_service_thread(self, "Signal Dispatcher", run_signal_dispatcher);
  signal_actions[number] = action;
  std::signal(number, note_signal);
}

bool is_dispatched(int number) {
  struct sigaction action{};
  return sigaction(number, nullptr, &action) == 0 && action.sa_handler == note_signal;
}

}  // namespace insula::vm
