#include "tenancy/jdk/wrappers.h"

#include "jdk/java_threads.h"
#include "jdk/jdk.h"
#include "jdk/native_method.h"
#include "runtime/calls.h"
#include "runtime/linking/loading.h"
#include "tenancy/jdk/scoped_statics.h"
#include "tenancy/method_copy.h"
#include "tenancy/stopping/position.h"
#include "tenancy/stopping/stops.h"
#include "tenancy/tenants.h"

namespace insula::vm {
namespace wrappers {

// Runs the method that the running wrapper stands for.
template <class Result = void, class... Arguments>
Result proceed(Thread& self, Arguments... arguments) {
  return call<Result>(self, *static_cast<Method*>(self.top_frame->method->native_binding.load()), arguments...);
}

// The daemon itself calls the JDK through JNI, with no other frame below.
bool is_called_by_host(Thread& self) {
  bool is_host = payer_of(self) == nullptr;
  walk_stack(self, [&](const Activation& call) { return is_host &= call.method.holder->loader->is_jdk; });
  return is_host;
}

// --- The process ---

void end_app(Thread& self, Handle runtime, std::int32_t status) {
  if (is_called_by_host(self)) return proceed(self, runtime, status);
  const std::shared_ptr<App> app = self.supervision->payer;
  if (!app || is_sheltered(self)) raise(self, error::security, "code that all apps share may not end the daemon");
  app->collapse(fmt::format("it called Runtime.{}({})", self.top_frame->method->name(), status), false);
  unwind_now(self);
}

// What a shared library wants done at the end is for the end of the process, whichever app has called it.
template <class Result, class... Arguments>
Result register_for_callers_end(Thread& self, Arguments... arguments) {
  const Class* caller = nullptr;
  walk_stack(self, [&](const Activation& call) {
    caller = call.method.holder;
    return call.method.is_hidden;
  });
  const PayingAs paying{self, is_shared_code(*caller) ? nullptr : payer_of(self)};
  return proceed<Result>(self, arguments...);
}

void set_security_manager(Thread& self, Handle manager) {
  if (manager) raise(self, error::unsupported, "Insula offers apps no security manager, as it would bind all of them");
}

Handle handle_signal(Thread& self, Handle signal, Handle handler) {
  if (is_called_by_host(self)) return proceed<Handle>(self, signal, handler);
  raise(self, error::illegal_argument, "Signal already used by VM or OS: the daemon keeps its signals");
}

// --- Memory ---

void collect_garbage(Thread& self, Handle runtime) {
  App* app = payer_of(self);
  if (app == nullptr || is_sheltered(self) || !self.vm.options.explicit_gc) return proceed(self, runtime);
  Tenants::of(self).quotas.collect_for(self, *app);
}

// Libraries size their caches by these.
std::int64_t heap_size(Thread& self, Handle runtime) {
  const std::uint64_t limit = payer_of(self) != nullptr ? payer_of(self)->limits().heap : 0;
  return limit != 0 ? static_cast<std::int64_t>(limit) : proceed<std::int64_t>(self, runtime);
}

std::int64_t free_heap(Thread& self, Handle runtime) {
  App* app = payer_of(self);
  const std::uint64_t limit = app != nullptr ? app->limits().heap : 0;
  if (limit == 0) return proceed<std::int64_t>(self, runtime);
  return static_cast<std::int64_t>(limit - std::min(limit, app->heap_bytes.load()));
}

void reserve_direct_memory(Thread& self, std::int64_t size, std::int64_t capacity) {
  if (App* app = payer_of(self)) Tenants::of(self).quotas.admit_direct_memory(self, *app, capacity);
  proceed(self, size, capacity);
}

// A buffer's memory is the app's in whose region its deallocator lies.
void count_direct_memory(Thread& self, Handle deallocator, std::int64_t bytes) {
  if (App* app = App::of(self.vm.heap.owner_of(deallocator.raw()))) app->direct_bytes += bytes;
}

void make_deallocator(Thread& self, Handle deallocator, std::int64_t address, std::int64_t size,
                      std::int32_t capacity) {
  proceed(self, deallocator, address, size, capacity);
  count_direct_memory(self, deallocator, capacity);
}

// The JDK ends the process if this throws.
void deallocate(Thread& self, Handle deallocator) {
  const Shelter shelter{self};
  if (get_field<std::int64_t>(deallocator, "address") != 0)
    count_direct_memory(self, deallocator, -get_field<std::int32_t>(deallocator, "capacity"));
  proceed(self, deallocator);
}

template <class Result, class... Arguments>
Result call_only_method(Thread& self, std::string_view interface, Handle receiver, Arguments... arguments) {
  Method& method = select_method(self, boot_class(self, interface).methods.front(), receiver.klass());
  return call<Result>(self, method, receiver, arguments...);
}

// The memory's beans have every app's listeners, and the JDK would tell none after the first that throws.
void tell_listeners(Thread& self, Handle emitter, Handle notification) {
  const Handle entries =
      call_virtual<Handle>(self, get_field(self, emitter, "listenerList"), {"toArray", "()[Ljava/lang/Object;"});
  for (std::int32_t i = 0; notification && i < entries.length(); ++i) {
    const HandleScope scope{self};
    const Handle entry = entries.element(self, i);
    catch_pending([&] {
      const Handle filter = get_field(self, entry, "filter");
      if (filter && !call_only_method<bool>(self, "javax/management/NotificationFilter", filter, notification)) return;
      call_only_method<void>(self, "javax/management/NotificationListener", get_field(self, entry, "listener"),
                             notification, get_field(self, entry, "handback"));
    });
    const Handle failure = self.take_exception();
    if (!failure) continue;
    const std::string text = "has a listener for the memory's events that failed: " + describe_throwable(self, failure);
    if (const App* app = App::of(self.vm.heap.owner_of(entry.raw()))) app->notice(text);
  }
}

// --- Threads ---

App* owner_of(Handle java_thread) {
  const Thread* thread = thread_of(java_thread);
  return thread != nullptr ? thread->supervision->owner.load() : nullptr;
}

bool is_neighbours(Thread& self, Handle java_thread) {
  const App* owner = owner_of(java_thread);
  return owner != nullptr && payer_of(self) != nullptr && owner != payer_of(self) && java_thread.ref() != self.object;
}

// Whatever interrupts or changes a thread asks this first.
void check_access(Thread& self, Handle java_thread) {
  if (is_neighbours(self, java_thread)) raise(self, error::security, "that thread belongs to another app");
}

void stop_thread(Thread& self, Handle java_thread) {
  if (thread_of(java_thread) != nullptr && owner_of(java_thread) != payer_of(self))
    raise(self, error::security, "that thread does not belong to this app");
  proceed(self, java_thread);
}

// A group that is destroyed, by hand or as an empty daemon group, takes no more threads.
template <class... Arguments>
void change_own_group(Thread& self, Handle group, Arguments... arguments) {
  if (payer_of(self) != nullptr && &self.vm.heap.owner_of(group.raw()) != self.tenant)
    raise(self, error::security, "that thread group does not belong to this app");
  proceed(self, group, arguments...);
}

Handle visible_threads(Thread& self) {
  const Handle all = proceed<Handle>(self);
  std::vector<Handle> visible;
  for (std::int32_t i = 0; i < all.length(); ++i) {
    if (const Handle thread = all.element(self, i); !is_neighbours(self, thread)) visible.push_back(thread);
  }
  return new_array_of(self, *all.klass().component, visible);
}

// A thread of the system works for the app whose context loader it has.
void set_context_loader(Thread& self, Handle java_thread, Handle loader) {
  static const JavaField<Handle> context_loader =
      field_named<Handle>(*self.top_frame->method->holder, "contextClassLoader");
  if (java_thread.ref() != self.object) {
    check_access(self, java_thread);
  } else if (self.supervision->owner == nullptr && !is_sheltered(self)) {
    App* app = loader ? App::of(tenant_of(self.vm, loader.raw())) : nullptr;
    change_payer(self, app != nullptr && !app->is_stopped() ? app : nullptr);
  }
  java_thread.set(context_loader, loader);
}

void report_uncaught(Thread& self, Handle java_thread, Handle exception) {
  const std::optional<Stop> stop = due_stop(self);
  if (!stop || !(stop->ends_thread || self.supervision->stop.is_unwinding)) proceed(self, java_thread, exception);
}

// A dead thread's object can outlast its app: the JDK's cleaner holds that of every Timer that was not cancelled.
void end_thread(Thread& self, Handle java_thread) {
  ++self.supervision->shelters;  // for good
  if (const App* owner = self.supervision->owner; owner != nullptr && owner->is_stopped())
    set_field(java_thread, "contextClassLoader", Handle{});
  proceed(self, java_thread);
}

// --- Ways around a scoped field ---

// An accessor holds its static field's array, and the root of a Field would pass it on to every app.
void cache_accessor(Thread& self, Handle field, Handle accessor, bool overrides_final) {
  const bool is_root = !get_field(self, field, "root");
  if (!is_root || self.vm.library->reflected_field(self, field).scope == 0)
    proceed(self, field, accessor, overrides_final);
}

// The JDK's code sets the field through a VarHandle, which is bound to the system's.
Handle default_ssl_context(Thread& self) {
  Class& klass = *self.top_frame->method->holder;
  if (const Handle known = static_value(self, klass.name, "defaultContext")) return known;
  const Handle made = call_static<Handle>(
      self, klass, {"getInstance", "(Ljava/lang/String;)Ljavax/net/ssl/SSLContext;"}, new_string(self, "Default"));
  store_static(self, jdk_field(klass, "defaultContext"), Slot::of(made.ref()));
  return made;
}

Handle image_registry(Thread& self) {
  return payer_of(self) != nullptr ? static_value(self, "javax/imageio/ImageIO", "theRegistry") : proceed<Handle>(self);
}

// The JDK keeps its own loggers in static fields, so they must not come from an app's tree.
Handle logger_of_module(Thread& self, Handle provider, Handle name, Handle module) {
  const Handle loader = get_field(self, module, "loader");
  const PayingAs paying{self, self.vm.library->loader_of(self, loader).is_jdk ? nullptr : payer_of(self)};
  return proceed<Handle>(self, provider, name, module);
}

Handle logger_of_class(Thread& self, Handle name, Handle bundle, Handle caller) {
  const PayingAs paying{self, caller && self.vm.class_of(caller).loader->is_jdk ? nullptr : payer_of(self)};
  return proceed<Handle>(self, name, bundle, caller);
}

struct Wrapper {
  std::string_view class_name;
  NativeMethod method;
};

constexpr Wrapper table[] = {
    {"java/lang/Runtime", native<end_app>("exit", "(I)V")},
    {"java/lang/Runtime", native<end_app>("halt", "(I)V")},
    {"java/lang/Runtime",
     native<register_for_callers_end<void, Handle, Handle>>("addShutdownHook", "(Ljava/lang/Thread;)V")},
    {"java/lang/Runtime",
     native<register_for_callers_end<bool, Handle, Handle>>("removeShutdownHook", "(Ljava/lang/Thread;)Z")},
    {"java/io/File", native<register_for_callers_end<void, Handle>>("deleteOnExit", "()V")},
    {"java/lang/System", native<set_security_manager>("setSecurityManager", "(Ljava/lang/SecurityManager;)V")},
    {"jdk/internal/misc/Signal",
     native<handle_signal>(
         "handle", "(Ljdk/internal/misc/Signal;Ljdk/internal/misc/Signal$Handler;)Ljdk/internal/misc/Signal$Handler;")},

    {"java/lang/Runtime", native<collect_garbage>("gc", "()V")},
    {"java/lang/Runtime", native<heap_size>("maxMemory", "()J")},
    {"java/lang/Runtime", native<heap_size>("totalMemory", "()J")},
    {"java/lang/Runtime", native<free_heap>("freeMemory", "()J")},
    {"java/nio/Bits", native<reserve_direct_memory>("reserveMemory", "(JJ)V")},
    {"java/nio/DirectByteBuffer$Deallocator", native<make_deallocator>("<init>", "(JJI)V")},
    {"java/nio/DirectByteBuffer$Deallocator", native<deallocate>("run", "()V")},
    {"sun/management/NotificationEmitterSupport",
     native<tell_listeners>("sendNotification", "(Ljavax/management/Notification;)V")},

    {"java/lang/Thread", native<check_access>("checkAccess", "()V")},
    {"java/lang/Thread", native<stop_thread>("stop", "()V")},
    {"java/lang/Thread", native<visible_threads>("getThreads", "()[Ljava/lang/Thread;")},
    {"java/lang/Thread", native<set_context_loader>("setContextClassLoader", "(Ljava/lang/ClassLoader;)V")},
    {"java/lang/Thread", native<report_uncaught>("dispatchUncaughtException", "(Ljava/lang/Throwable;)V")},
    {"java/lang/Thread", native<end_thread>("exit", "()V")},
    {"java/lang/ThreadGroup", native<change_own_group<>>("destroy", "()V")},
    {"java/lang/ThreadGroup", native<change_own_group<bool>>("setDaemon", "(Z)V")},

    {"java/lang/reflect/Field", native<cache_accessor>("setFieldAccessor", "(Ljdk/internal/reflect/FieldAccessor;Z)V")},
    {"javax/net/ssl/SSLContext", native<default_ssl_context>("getDefault", "()Ljavax/net/ssl/SSLContext;")},
    {"javax/imageio/spi/IIORegistry",
     native<image_registry>("getDefaultInstance", "()Ljavax/imageio/spi/IIORegistry;")},
    {"sun/util/logging/internal/LoggingProviderImpl",
     native<logger_of_module>("demandLoggerFor", "(Ljava/lang/String;Ljava/lang/Module;)Ljava/lang/System$Logger;")},
    {"java/util/logging/Logger",
     native<logger_of_class>("demandLogger",
                             "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/Class;)Ljava/util/logging/Logger;")},
};

}  // namespace wrappers

void wrap_methods_of(Vm& vm, Class& klass) {
  for (const auto& [class_name, wrapper] : wrappers::table) {
    if (class_name != klass.name) continue;
    Method* method = klass.declared_method({wrapper.name, wrapper.descriptor});
    if (method == nullptr) fatal(fmt::format("this JDK's {} has no method {}", klass.external_name(), wrapper.name));
    auto& original = klass.arena->make<Method>();
    copy_method(vm, *method, klass, original);
    method->native_binding = &original;
    method->is_hidden = true;
    make_native(*method, wrapper.invoker);
  }
}

}  // namespace insula::vm
