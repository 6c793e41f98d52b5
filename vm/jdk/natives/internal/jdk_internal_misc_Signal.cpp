#include <csignal>
#include <cstring>

#include "jdk/native_method.h"
#include "jdk/signal_dispatcher.h"
#include "runtime/calls.h"
#include "runtime/linking/loading.h"

namespace insula::vm {
namespace signal_natives {

// How Signal spells a handler; any other value is a C function's address.
enum Disposition : std::int64_t { unavailable = -1, by_default = 0, ignored = 1, in_java = 2 };

std::int32_t find(Thread& self, Handle name) {
  const std::string wanted = text_of(self, name);
  if (wanted == "IO") return SIGIO;  // which the C library calls POLL
  for (int number = 1; number < NSIG; ++number) {
    if (const char* known = sigabbrev_np(number); known != nullptr && wanted == known) return number;
  }
  return -1;
}

void dispatch_in_java(Thread& self, int number) {
  call_static(self, boot_class(self, "jdk/internal/misc/Signal"), {"dispatch", "(I)V"}, number);
}

std::int64_t handle(Thread& self, std::int32_t number, std::int64_t disposition) {
  const bool ends_process = number == SIGTERM || number == SIGINT || number == SIGHUP;
  const bool is_the_vms = number == SIGQUIT || number == SIGSEGV || number == SIGFPE || number == SIGILL;
  if (is_the_vms || (ends_process && !self.vm.options.handle_signals)) return unavailable;

  struct sigaction action{};
  if (number == SIGKILL || number == SIGSTOP || sigaction(number, nullptr, &action) != 0) return unavailable;
  const std::int64_t before = is_dispatched(number) ? in_java : reinterpret_cast<std::int64_t>(action.sa_handler);
  if (ends_process && before == ignored) return ignored;  // as under nohup
  if (disposition == in_java) {
    dispatch_signal(self, number, dispatch_in_java);
  } else {
    std::signal(number, reinterpret_cast<sighandler_t>(disposition));
  }
  return before;
}

void send(Thread&, std::int32_t number) { std::raise(number); }

constexpr NativeMethod table[] = {
    native<find>("findSignal0", "(Ljava/lang/String;)I"),
    native<handle>("handle0", "(IJ)J"),
    native<send>("raise0", "(I)V"),
};

}  // namespace signal_natives

extern const NativeClass jdk_internal_misc_Signal{"jdk/internal/misc/Signal", signal_natives::table};

}  // namespace insula::vm
