#include "jdk/diagnostics/thread_dump.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "classfile/attributes.h"
#include "jdk/diagnostics/thread_snapshot.h"
#include "jdk/signal_dispatcher.h"
#include "runtime/fields.h"
#include "runtime/vm.h"

namespace insula::vm {
namespace {

struct StatusWords {
  std::string_view activity;  // ends the thread's first line
  std::string_view state;
  std::string_view awaiting;  // introduces the object that it waits for
};

StatusWords words_for(ThreadStatus status) {
  switch (status) {
    case ThreadStatus::sleeping:
      return {"waiting on condition", "TIMED_WAITING (sleeping)"};
    case ThreadStatus::waiting:
      return {"in Object.wait()", "WAITING (on object monitor)", "waiting on"};
    case ThreadStatus::timed_waiting:
      return {"in Object.wait()", "TIMED_WAITING (on object monitor)", "waiting on"};
    case ThreadStatus::parked:
      return {"waiting on condition", "WAITING (parking)", "parking to wait for "};
    case ThreadStatus::timed_parked:
      return {"waiting on condition", "TIMED_WAITING (parking)", "parking to wait for "};
    case ThreadStatus::blocked:
      return {"waiting for monitor entry", "BLOCKED (on object monitor)", "waiting to lock"};
    case ThreadStatus::terminated:
      return {"runnable", "TERMINATED"};
    default:
      return {"runnable", "RUNNABLE"};
  }
}

std::string address_text(const void* address) {
  return fmt::format("{:#018x}", reinterpret_cast<std::uintptr_t>(address));
}

std::string lock_line(Thread& self, std::string_view verb, Handle object) {
  std::string type = object.klass().external_name();
  if (&object.klass() == self.vm.known.class_) type += " for " + self.vm.class_of(object).external_name();
  return fmt::format("\t- {} <{}> (a {})\n", verb, address_text(object.raw()), type);
}

std::string stack_lines(Thread& self, const ThreadSnapshot& thread) {
  std::string text;
  const auto add_monitors = [&](std::int32_t depth) {
    for (const HeldMonitor& monitor : thread.monitors) {
      if (monitor.depth == depth) text += lock_line(self, "locked", monitor.object);
    }
  };
  for (std::int32_t depth = 0; depth < std::ssize(thread.calls); ++depth) {
    text += fmt::format("\tat {}\n", describe_call(thread.calls[depth]));
    if (depth == 0 && thread.awaited) text += lock_line(self, words_for(thread.status).awaiting, thread.awaited);
    add_monitors(depth);
  }
  add_monitors(-1);
  return text;
}

std::string thread_section(Thread& self, const ThreadSnapshot& snapshot) {
  const Thread& thread = *snapshot.thread;
  const Handle object = snapshot.java_thread;
  const StatusWords words = words_for(snapshot.status);
  return fmt::format(
      "\"{}\" #{}{} prio={} os_prio=0 cpu={:.2f}ms{} tid={} nid={:#x} {}  [{}]\n   java.lang.Thread.State: {}\n{}\n",
      name_of_thread(self, object), get_field<std::int64_t>(object, "tid"), thread.is_daemon ? " daemon" : "",
      get_field<std::int32_t>(object, "priority"),
      std::chrono::duration<double, std::milli>{cpu_time_of(thread)}.count(),
      thread.tenant->is_system() ? "" : " tenant=" + thread.tenant->name, address_text(&thread), thread.native_id,
      words.activity, address_text(thread.top_frame), words.state, stack_lines(self, snapshot));
}

std::string deadlock_section(Thread& self, const Deadlock& deadlock) {
  std::string waits = "Found one Java-level deadlock:\n=============================\n";
  std::string stacks =
      "Java stack information for the threads listed above:\n===================================================\n";
  for (const ThreadSnapshot* thread : deadlock) {
    const std::string heading = fmt::format("\"{}\":\n", name_of_thread(self, thread->java_thread));
    const std::string address = address_text(thread->awaited.raw());
    const std::string type = thread->awaited.klass().external_name();
    waits += heading;
    waits += thread->is_parked() ? fmt::format("  waiting for ownable synchronizer {}, (a {}),\n", address, type)
                                 : fmt::format("  waiting to lock monitor {0} (object {0}, a {1}),\n", address, type);
    waits += fmt::format("  which is held by \"{}\"\n\n", name_of_thread(self, thread->awaited_owner));
    stacks += heading + stack_lines(self, *thread);
  }
  return waits + stacks + '\n';
}

}  // namespace

std::string describe_call(const Activation& call) {
  const Class& holder = *call.method.holder;
  const Module& module = *holder.package->module.load();
  std::string place = module.name;
  if (!module.version.empty()) place += '@' + module.version;
  if (module.is_named()) place += '/';
  if (call.method.flags.is_native()) {
    place += "Native Method";
  } else if (const std::optional<std::string_view> file = source_file(*holder.image)) {
    place += *file;
    if (const auto line = line_number(*holder.image, *call.method.info, call.bci)) place += fmt::format(":{}", *line);
  } else {
    place += "Unknown Source";
  }
  return fmt::format("{}.{}({})", holder.external_name(), call.method.name(), place);
}

std::string name_of_thread(Thread& self, Handle java_thread) {
  const Handle name = java_thread ? get_field(self, java_thread, "name") : Handle{};
  std::string text = name ? text_of(self, name) : "";
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');  // it stays on its line
  return text;
}

std::string thread_dump(Thread& self) {
  return thread_dump(self, [](const Thread&) { return true; });
}

std::string thread_dump(Thread& self, FunctionRef<bool(const Thread&)> is_wanted) {
  const HandleScope scope{self};
  const StopTheWorld pause{self};
  std::vector<ThreadSnapshot> threads = snapshot_threads(self, pause, {.with_monitors = true});
  std::erase_if(threads, [&](const ThreadSnapshot& snapshot) { return !is_wanted(*snapshot.thread); });
  std::string text =
      fmt::format("{:%F %T}\nFull thread dump Insula VM ({} mode):\n\n", fmt::localtime(std::time(nullptr)),
                  self.vm.compiler != nullptr ? "mixed" : "interpreted");
  for (const ThreadSnapshot& thread : threads) text += thread_section(self, thread);
  const auto count = [](const GlobalHandles& handles) {
    return std::ssize(handles.slots()) - std::ranges::count(handles.slots(), Ref::null);
  };
  text +=
      fmt::format("JNI global refs: {}, weak refs: {}\n\n", count(self.vm.global_handles), count(self.vm.weak_handles));

  const std::vector<Deadlock> deadlocks = find_deadlocks(threads, DeadlockKinds::monitors_and_synchronizers);
  for (const Deadlock& deadlock : deadlocks) text += deadlock_section(self, deadlock);
  if (!deadlocks.empty())
    text += fmt::format("Found {} deadlock{}.\n\n", deadlocks.size(), deadlocks.size() > 1 ? "s" : "");
  return text;
}

void dump_threads_on_quit(Thread& self) {
  dispatch_signal(self, SIGQUIT, [](Thread& dispatcher, int) {
    const std::string dump = thread_dump(dispatcher);
    const SafeRegion away{dispatcher};  // the reader may be slow
    std::fwrite(dump.data(), 1, dump.size(), stdout);
    std::fflush(stdout);
  });
}

}  // namespace insula::vm
