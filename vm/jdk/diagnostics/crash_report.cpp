// The process is in an unknown state, so the report goes from what is safest to find out to what is not, and is written
// as it goes. A second fault, or a lock that the crashed code holds, only cuts it short.
#include "jdk/diagnostics/crash_report.h"

#include <execinfo.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "jdk/diagnostics/thread_dump.h"
#include "runtime/vm.h"

namespace insula::vm {
namespace {

constexpr std::array crash_signals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
constexpr unsigned crash_report_seconds = 10;
constexpr int crash_report_frames = 100;

template <class... Arguments>
void report_line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  std::array<char, 1024> line;
  char* end = fmt::format_to_n(line.data(), line.size() - 1, format, std::forward<Arguments>(arguments)...).out;
  *end++ = '\n';
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), end - line.data());
}

void report_java_thread(Thread& self) {
  report_line("Java thread: \"{}\"", name_of_thread(self, Handle{&self.object}));
  report_line("Java stack:");
  int frames = 0;
  walk_stack(self, [&](const Activation& call) {
    report_line("\tat {}", describe_call(call));
    return ++frames < crash_report_frames;
  });
}

// A mapped file has been cut short under Java code that reads or writes it. That is one app's bug, so the page becomes
// blank memory and the thread gets an InternalError at its next safepoint, as FileChannel.map allows.
bool survive_truncated_mapping(const siginfo_t& fault, Thread* self) {
  if (fault.si_signo != SIGBUS || fault.si_code != BUS_ADRERR || self == nullptr || !self->is_running()) return false;
  void* page = reinterpret_cast<void*>(align_down(reinterpret_cast<std::uintptr_t>(fault.si_addr), page_size));
  if (mmap(page, page_size, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != page)
    return false;
  self->has_memory_fault = true;
  self->request_poll();
  return true;
}

void on_crash(int number, siginfo_t* fault, void* context) {
  Thread* self = Thread::current();
  if (survive_truncated_mapping(*fault, self)) return;

  for (const int each : crash_signals) std::signal(each, SIG_DFL);
  alarm(crash_report_seconds);
  const auto instruction = static_cast<std::uintptr_t>(static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP]);
  const bool is_compiled = instruction >= address_space::code && instruction < address_space::heap;
  report_line("\nInsula crashed: SIG{} at instruction {:#x}{}, address {}, process {}, native thread {}",
              sigabbrev_np(number), instruction, is_compiled ? " in compiled Java code" : "",
              fault->si_code > 0 ? fault->si_addr : nullptr, getpid(), gettid());
  if (self != nullptr) report_line("Tenant: {}", self->tenant->name);

  report_line("Native stack:");
  std::array<void*, crash_report_frames> returns;
  backtrace_symbols_fd(returns.data(), backtrace(returns.data(), returns.size()), STDERR_FILENO);
  if (self != nullptr) report_java_thread(*self);
  std::raise(number);
}

}  // namespace

void report_crashes() {
  struct sigaction action{};
  action.sa_sigaction = on_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int number : crash_signals) sigaction(number, &action, nullptr);
}

}  // namespace insula::vm
