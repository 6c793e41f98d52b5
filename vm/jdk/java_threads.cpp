#include "jdk/java_threads.h"

#include <algorithm>
#include <memory>

#include "jdk/jdk.h"
#include "jni/interface.h"
#include "runtime/calls.h"
#include "runtime/linking/loading.h"
#include "runtime/tenancy.h"

namespace insula::vm {
namespace {

constexpr std::int32_t normal_priority = 5;
constexpr std::size_t longest_native_name = 15;

struct Launch {
  Thread& thread;
  std::function<void(Thread&)> body;
};

Class& thread_class(Thread& self) { return boot_class(self, "java/lang/Thread"); }

void mark_alive(Thread& thread, Handle java_thread) {
  thread.object = java_thread.ref();
  set_field(java_thread, "eetop", &thread);
  thread.set_status(ThreadStatus::runnable);
}

void* run_native_thread(void* argument) {
  const std::unique_ptr<Launch> launch{static_cast<Launch*>(argument)};
  Thread& self = launch->thread;
  Threads::adopt(self);
  self.leave_safe_region();
  name_native_thread(text_of(self, get_field(self, Handle{&self.object}, "name")));
  catch_pending([&] { launch->body(self); });
  detach_thread(self);
  return nullptr;
}

bool spawn(std::size_t stack_size, std::unique_ptr<Launch> launch) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, stack_size);
  pthread_t native_thread{};
  const bool has_started = pthread_create(&native_thread, &attributes, run_native_thread, launch.get()) == 0;
  pthread_attr_destroy(&attributes);
  return has_started && launch.release() != nullptr;
}

void launch(Thread& self, Handle java_thread, Tenant& tenant, std::function<void(Thread&)> body) {
  const auto requested = get_field<std::int64_t>(java_thread, "stackSize");
  const std::size_t largest = tenant.is_system() ? GiB : std::max(Tenancy::largest_stack, self.vm.options.stack_size);
  const std::size_t stack_size =
      Thread::native_stack_size(requested > 0 ? std::clamp<std::size_t>(requested, 64 * KiB, largest)
                                              : self.vm.options.stack_size) +
      (self.vm.tenancy != nullptr ? Tenancy::initializer_reserve : 0);
  if (Thread* thread = self.vm.threads.add(self.vm, tenant, get_field<bool>(java_thread, "daemon"))) {
    mark_alive(*thread, java_thread);
    if (spawn(stack_size, std::make_unique<Launch>(*thread, std::move(body)))) return;
    set_field<Thread*>(java_thread, "eetop", nullptr);
    java_thread.set(self.vm.known.thread_status, 0);  // new again
    self.vm.threads.remove(*thread);
  }
  raise_out_of_memory(self,
                      "unable to create native thread: possibly out of memory or process/resource limits reached");
}

// What these throw has nowhere to go.
template <class... Arguments>
void call_and_ignore_failure(Thread& self, Handle receiver, NameAndType method, Arguments... arguments) {
  catch_pending([&] { call_virtual(self, receiver, method, arguments...); });
  self.exception = Ref::null;
}

void add_to_group(Thread& self, Handle group, Handle java_thread) {
  call_virtual(self, group, {"add", "(Ljava/lang/Thread;)V"}, java_thread);
}

}  // namespace

Thread* thread_of(Handle java_thread) { return get_field<Thread*>(java_thread, "eetop"); }

void start_thread(Thread& self, Handle java_thread) {
  Tenancy* tenancy = self.vm.tenancy;
  launch(self, java_thread, tenancy != nullptr ? tenancy->admit_thread(self, java_thread) : *self.tenant,
         [](Thread& started) {
           const Handle object{&started.object};
           if (get_field<bool>(object, "stillborn")) return;  // stopped before it was started
           Method& run = jdk_method(started, thread_class(started), {"run", "()V"});
           call(started, select_method(started, run, object.klass()), object);
         });
}

void start_service_thread(Thread& self, std::string_view name, std::function<void(Thread&)> body) {
  const HandleScope scope{self};
  const Handle group = Jdk::of(self).system_group;
  const Handle java_thread =
      construct(self, thread_class(self), "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;Ljava/lang/String;JZ)V", group,
                Handle{}, new_string(self, name), std::int64_t{0}, false);
  set_field(java_thread, "daemon", true);
  set_field(java_thread, "contextClassLoader", Handle{});
  add_to_group(self, group, java_thread);
  launch(self, java_thread, self.vm.system_tenant, std::move(body));
}

// The constructor takes the current thread for the parent, so the object must be current, with a priority, before it.
void create_own_thread_object(Thread& self, Handle group, Handle name) {
  Class& klass = thread_class(self);
  const Handle java_thread = new_instance(self, klass);
  set_field(java_thread, "priority", normal_priority);
  mark_alive(self, java_thread);
  const std::string_view descriptor =
      name ? "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V" : "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V";
  call(self, jdk_method(self, klass, {"<init>", descriptor}), java_thread, group, name);
  set_field(java_thread, "daemon", self.is_daemon);
  self.set_status(ThreadStatus::runnable);
}

Thread* attach_thread(Vm& vm, const char* name, Handle group, bool is_daemon) {
  Thread* thread = vm.threads.add(vm, vm.system_tenant, is_daemon);
  if (thread == nullptr) return nullptr;
  Thread& self = *thread;
  Threads::adopt(self);
  self.leave_safe_region();
  catch_pending([&] {
    const HandleScope scope{self};
    if (!group) group = Jdk::of(self).main_group;
    create_own_thread_object(self, group, name != nullptr ? new_string(self, name) : Handle{});
    add_to_group(self, group, Handle{&self.object});
  });
  if (self.has_exception()) {
    vm.threads.remove(self);
    return nullptr;
  }
  self.enter_safe_region();
  return thread;
}

void detach_thread(Thread& self) {
  const Handle java_thread = self.handle(self.object);
  if (self.has_exception()) {
    call_and_ignore_failure(self, java_thread, {"dispatchUncaughtException", "(Ljava/lang/Throwable;)V"},
                            self.take_exception());
  }
  call_and_ignore_failure(self, java_thread, {"exit", "()V"});
  close_jni_scopes(self);
  {
    const Locked joiners{self, java_thread};
    self.set_status(ThreadStatus::terminated);
    set_field<Thread*>(java_thread, "eetop", nullptr);
    notify(self, java_thread, Notify::all);
  }
  self.vm.threads.remove(self);
}

void name_native_thread(const std::string& name) {
  pthread_setname_np(pthread_self(), name.substr(0, longest_native_name).c_str());
}

void interrupt(Thread& thread) {
  Handle{&thread.object}.set(thread.vm.known.thread_interrupted, true);
  thread.has_permit = true;
  thread.wake();
}

}  // namespace insula::vm
