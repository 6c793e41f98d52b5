#include <sched.h>

#include "jdk/backtrace.h"
#include "jdk/java_threads.h"
#include "jdk/native_method.h"
#include "runtime/allocation.h"
#include "runtime/fields.h"
#include "runtime/linking/loading.h"

namespace insula::vm {
namespace thread_natives {

Object* current_thread(Thread& self) noexcept { return decode(self.object); }

void yield(Thread& self) {
  const SafeRegion away{self};
  sched_yield();
}

void sleep(Thread& self, std::int64_t milliseconds) {
  if (milliseconds < 0) raise(self, error::illegal_argument, "timeout value is negative");
  if (milliseconds == 0) yield(self);
  {
    const StatusScope status{self, ThreadStatus::sleeping};
    self.wait_until(deadline_after(std::chrono::milliseconds{milliseconds}), [&] { return self.is_interrupted(); });
  }
  self.check_interrupt("sleep interrupted");
}

bool holds_lock(Thread& self, Handle object) {
  return lock_owner(self, require_non_null(self, object).raw()) == self.lock_id;
}

Handle dump_threads(Thread& self, Handle threads) {
  const Handle traces = new_array_of(self, boot_class(self, "[Ljava/lang/StackTraceElement;"), threads.length());
  for (std::int32_t i = 0; i < threads.length(); ++i) {
    const HandleScope scope{self};
    traces.set_element(i, stack_trace_of(self, threads.element(self, i), max_backtrace_depth));
  }
  return traces;
}

Handle all_threads(Thread& self) {
  std::vector<Handle> threads;
  self.vm.threads.for_each([&](const Thread& thread) {
    if (thread.object != Ref::null) threads.push_back(self.handle(thread.object));
  });
  return new_array_of(self, boot_class(self, "java/lang/Thread"), threads);
}

// Java has set the flag already.
void wake_interrupted(Thread& /*self*/, Handle java_thread) {
  if (Thread* thread = thread_of(java_thread)) {
    thread->has_permit = true;
    thread->wake();
  }
}

void stop(Thread& self, Handle java_thread, Handle exception) {
  if (java_thread.ref() == self.object) raise(self, exception);
  const StopTheWorld stopped{self};
  if (Thread* thread = thread_of(java_thread)) {
    thread->sent_exception = exception.ref();
    thread->request_poll();
    interrupt(*thread);
  } else {
    set_field(java_thread, "stillborn", true);
  }
}

void set_native_name(Thread& self, Handle java_thread, Handle name) {
  if (java_thread.ref() == self.object) name_native_thread(text_of(self, name));
}

constexpr NativeMethod table[] = {
    no_op("registerNatives", "()V"),
    native<current_thread>("currentThread", "()Ljava/lang/Thread;"),
    native<yield>("yield", "()V"),
    native<sleep>("sleep", "(J)V"),
    native<start_thread>("start0", "()V"),
    native<holds_lock>("holdsLock", "(Ljava/lang/Object;)Z"),
    native<dump_threads>("dumpThreads", "([Ljava/lang/Thread;)[[Ljava/lang/StackTraceElement;"),
    native<all_threads>("getThreads", "()[Ljava/lang/Thread;"),
    native<wake_interrupted>("interrupt0", "()V"),
    native<stop>("stop0", "(Ljava/lang/Object;)V"),
    native<set_native_name>("setNativeName", "(Ljava/lang/String;)V"),
    no_op("setPriority0", "(I)V"),        // Linux gives ordinary threads no priorities
    no_op("clearInterruptEvent", "()V"),  // Windows only
    refused("suspend0", "()V"),
    no_op("resume0", "()V"),  // no thread is ever suspended; Thread.stop calls it
};

}  // namespace thread_natives

extern const NativeClass java_lang_Thread{"java/lang/Thread", thread_natives::table};

}  // namespace insula::vm
