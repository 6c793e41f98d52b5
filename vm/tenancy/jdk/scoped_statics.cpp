#include "tenancy/jdk/scoped_statics.h"

#include <unistd.h>

#include "runtime/calls.h"
#include "runtime/linking/loading.h"
#include "runtime/tenancy.h"
#include "tenancy/jdk/registries.h"
#include "tenancy/supervision.h"

namespace insula::vm {
namespace scoped {

// Makes an app's first value from the system's. No initializer of the JDK is ever run twice.
using FirstValue = Handle (*)(Thread& self, Handle systems);

constexpr FirstValue inherited = nullptr;  // also for primitives
Handle empty(Thread&, Handle) { return {}; }
Handle copied(Thread& self, Handle systems) {
  return call_virtual<Handle>(self, systems, {"clone", "()Ljava/lang/Object;"});
}
Handle made_anew(Thread& self, Handle systems) { return systems ? construct(self, systems.klass(), "()V") : Handle{}; }

Handle properties(Thread& self, Handle systems) {
  const std::shared_ptr<App> app = self.supervision->payer;
  const Handle own = copied(self, systems);
  for (const auto& [key, value] : app->setup.properties) {
    call_virtual<Handle>(self, own, {"setProperty", "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/Object;"},
                         new_string(self, key), new_string(self, value));
  }
  return own;
}

// From the app's own user.language and its kin.
Handle default_locale(Thread& self, Handle) {
  return call_static<Handle>(self, boot_class(self, "java/util/Locale"), {"initDefault", "()Ljava/util/Locale;"});
}

template <std::int32_t number>
Handle descriptor(Thread& self, Handle) {
  return construct(self, boot_class(self, "java/io/FileDescriptor"), "(I)V", number);
}

Handle standard_input(Thread& self, Handle) {
  const Handle file = construct(self, boot_class(self, "java/io/FileInputStream"), "(Ljava/io/FileDescriptor;)V",
                                static_value(self, "java/io/FileDescriptor", "in"));
  return construct(self, boot_class(self, "java/io/BufferedInputStream"), "(Ljava/io/InputStream;)V", file);
}

template <bool is_error>
Handle standard_output(Thread& self, Handle) {
  const Handle file = construct(self, boot_class(self, "java/io/FileOutputStream"), "(Ljava/io/FileDescriptor;)V",
                                static_value(self, "java/io/FileDescriptor", is_error ? "err" : "out"));
  return call_static<Handle>(self, boot_class(self, "java/lang/System"),
                             {"newPrintStream", "(Ljava/io/FileOutputStream;Ljava/lang/String;)Ljava/io/PrintStream;"},
                             file, new_string(self, "UTF-8"));
}

Handle common_pool(Thread& self, Handle systems) { return construct(self, systems.klass(), "(B)V", std::int8_t{}); }

// With one core the JDK starts a thread for each task instead.
Handle async_pool(Thread& self, Handle systems) {
  constexpr std::string_view pool = "java/util/concurrent/ForkJoinPool";
  return systems.klass().name == pool ? static_value(self, pool, "common") : systems;
}

Handle delayer(Thread& self, Handle systems) {
  const Handle pool = construct(self, systems.klass(), "(ILjava/util/concurrent/ThreadFactory;)V", 1,
                                get_field(self, systems, "threadFactory"));
  set_field(pool, "removeOnCancel", true);
  return pool;
}

Handle reaper_pool(Thread& self, Handle systems) {
  return call_static<Handle>(
      self, boot_class(self, "java/util/concurrent/Executors"),
      {"newCachedThreadPool", "(Ljava/util/concurrent/ThreadFactory;)Ljava/util/concurrent/ExecutorService;"},
      get_field(self, systems, "threadFactory"));
}

Handle channel_pool(Thread& self, Handle) {
  return call_static<Handle>(self, boot_class(self, "sun/nio/ch/ThreadPool"),
                             {"createDefault", "()Lsun/nio/ch/ThreadPool;"});
}

Handle file_channel_pool(Thread& self, Handle) { return get_field(self, channel_pool(self, {}), "executor"); }

Handle global_logger(Thread& self, Handle systems) {
  return construct(self, systems.klass(), "(Ljava/lang/String;)V", get_field(self, systems, "name"));
}

Handle log_manager(Thread& self, Handle) {
  return construct(self, boot_class(self, "java/util/logging/LogManager"), "()V");
}

Handle copied_with_its_lists(Thread& self, Handle systems) {
  const Handle map = copied(self, systems);
  const Handle entries =
      call_virtual<Handle>(self,
                           construct(self, boot_class(self, "java/util/ArrayList"), "(Ljava/util/Collection;)V",
                                     call_virtual<Handle>(self, map, {"entrySet", "()Ljava/util/Set;"})),
                           {"toArray", "()[Ljava/lang/Object;"});
  for (std::int32_t i = 0; i < entries.length(); ++i) {
    const Handle entry = entries.element(self, i);
    set_field(entry, "value", copied(self, get_field(self, entry, "value")));
  }
  return map;
}

struct Static {
  std::string_view class_name;
  std::string_view name;
  FirstValue first_value;
  void (*once_made)(Thread& self) = nullptr;
};

constexpr Static statics[] = {
    {"java/lang/System", "props", properties},
    {"java/lang/System", "in", standard_input},
    {"java/lang/System", "out", standard_output<false>},
    {"java/lang/System", "err", standard_output<true>},
    {"java/io/FileDescriptor", "in", descriptor<STDIN_FILENO>},
    {"java/io/FileDescriptor", "out", descriptor<STDOUT_FILENO>},
    {"java/io/FileDescriptor", "err", descriptor<STDERR_FILENO>},
    {"java/util/Locale", "defaultLocale", default_locale},
    {"java/util/Locale", "defaultDisplayLocale", empty},
    {"java/util/Locale", "defaultFormatLocale", empty},
    {"java/util/TimeZone", "defaultTimeZone", empty},

    // Threads, and what happens at the end.
    {"java/lang/Thread", "defaultUncaughtExceptionHandler", inherited},
    {"java/lang/ApplicationShutdownHooks", "hooks", made_anew},
    {"java/io/DeleteOnExitHook", "files", made_anew},
    {"java/lang/ref/Finalizer", "queue", made_anew, start_finalizer_thread},
    {"java/lang/ref/Finalizer", "unfinalized", empty},
    {"java/util/concurrent/ForkJoinPool", "common", common_pool},
    {"java/util/concurrent/CompletableFuture", "ASYNC_POOL", async_pool},
    {"java/util/concurrent/SubmissionPublisher", "ASYNC_POOL", async_pool},
    {"java/util/concurrent/CompletableFuture$Delayer", "delayer", delayer},
    {"java/lang/ProcessHandleImpl", "completions", made_anew},
    {"java/lang/ProcessHandleImpl", "processReaperExecutor", reaper_pool},
    {"sun/nio/ch/LinuxAsynchronousChannelProvider", "defaultPort", empty},
    {"sun/nio/ch/ThreadPool$DefaultThreadPoolHolder", "defaultThreadPool", channel_pool},
    {"sun/nio/ch/SimpleAsynchronousFileChannelImpl$DefaultExecutorHolder", "defaultExecutor", file_channel_pool},

    // The network.
    {"java/net/URL", "factory", inherited},
    {"java/net/URL", "handlers", copied},
    {"java/net/URLConnection", "factory", inherited},
    {"java/net/URLConnection", "handlers", made_anew},
    {"java/net/URLConnection", "fileNameMap", inherited},
    {"java/net/URLConnection", "defaultUseCaches", inherited},
    {"java/net/HttpURLConnection", "followRedirects", inherited},
    {"java/net/Authenticator", "theAuthenticator", inherited},
    {"java/net/ProxySelector", "theProxySelector", inherited},
    {"java/net/CookieHandler", "cookieHandler", inherited},
    {"java/net/ResponseCache", "theResponseCache", inherited},
    {"java/net/Socket", "factory", inherited},
    {"java/net/ServerSocket", "factory", inherited},
    {"java/net/DatagramSocket", "factory", inherited},
    {"java/rmi/server/RMISocketFactory", "factory", inherited},
    {"sun/rmi/transport/tcp/TCPEndpoint", "localEndpoints", made_anew},  // RMI's ports, whose threads end with the app
    {"sun/net/www/http/HttpClient", "kac", made_anew},
    {"sun/net/www/protocol/http/AuthCacheValue", "cache", made_anew},

    // Security.
    {"java/security/Security", "props", copied},
    {"sun/security/jca/Providers", "providerList", inherited},
    {"javax/net/ssl/SSLContext", "defaultContext", empty},
    {"javax/net/ssl/HttpsURLConnection", "defaultHostnameVerifier", inherited},
    {"javax/net/ssl/HttpsURLConnection", "defaultSSLSocketFactory", empty},
    {"javax/security/auth/login/Configuration", "configuration", empty},
    {"java/io/ObjectInputFilter$Config", "serialFilter", inherited},
    {"java/io/ObjectInputFilter$Config", "serialFilterFactory", inherited},
    {"java/io/ObjectInputFilter$Config", "filterFactoryNoReplace", made_anew},
    {"java/security/Policy", "policyInfo", inherited},

    // Registries. The list of JDBC drivers is not among them, as those of shared libraries register only once.
    {"java/util/logging/LogManager", "manager", log_manager},
    {"java/util/logging/Logger", "global", global_logger},
    {"java/util/logging/Level$KnownLevel", "nameToLevels", copied_with_its_lists},
    {"java/util/logging/Level$KnownLevel", "intToLevels", copied_with_its_lists},
    {"java/lang/management/ManagementFactory", "platformMBeanServer", empty},
    {"javax/management/MBeanServerFactory", "mBeanServerList", made_anew},
    {"javax/management/MBeanServerFactory", "builder", empty},
    {"jdk/management/jfr/internal/FlightRecorderMXBeanProvider", "flightRecorderMXBean", empty},
    {"javax/naming/spi/NamingManager", "initctx_factory_builder", inherited},
    {"javax/naming/spi/NamingManager", "object_factory_builder", inherited},
    {"java/sql/DriverManager", "driversInitialized", empty},
    {"java/sql/DriverManager", "lockForInitDrivers", made_anew},
    {"java/sql/DriverManager", "loginTimeout", inherited},
    {"java/sql/DriverManager", "logWriter", inherited},
    {"java/sql/DriverManager", "logStream", inherited},
    {"java/sql/DriverManager", "logSync", made_anew},
    {"java/beans/ThreadGroupContext", "contexts", made_anew},
    {"javax/imageio/ImageIO", "theRegistry", made_anew},
};
static_assert(std::size(statics) < std::tuple_size_v<decltype(App::scoped_statics)>);

// It is as long as the system's array, so that the field has one offset for everybody.
Handle make_array(Thread& self, const Field& field, FirstValue first_value) {
  const std::int32_t length = statics_of(field)->length();
  const bool is_reference = field.kind == Kind::reference;
  const Handle array =
      is_reference ? new_array_of(self, *self.vm.known.object, length) : new_primitive_array(self, Kind::long_, length);
  Slot value = load_field(statics_of(field), field);
  if (first_value != inherited)
    value = Slot::of(first_value(self, is_reference ? self.handle(value.as<Ref>()) : Handle{}).ref());
  store_field(array.raw(), field, value);
  return array;
}

// Of threads that race, all but one have made their value in vain.
[[gnu::noinline]] Object* fill(Thread& self, const Field& field) {
  const HandleScope scope{self};
  const std::shared_ptr<App> app = self.supervision->payer;
  const Static& entry = statics[field.scope - 1];
  const Handle own = self.vm.global_handles.create(make_array(self, field, entry.first_value));
  Ref* winner = nullptr;
  if (app->is_released || !app->scoped_statics[field.scope].compare_exchange_strong(winner, own.slot())) {
    self.vm.global_handles.destroy(own);
    return winner != nullptr ? decode(*winner) : statics_of(field);
  }
  const Handle array = self.handle(own.ref());
  if (entry.once_made != nullptr) entry.once_made(self);
  return array.raw();
}

}  // namespace scoped

void scope_statics_of(Class& klass) {
  for (const scoped::Static& entry : scoped::statics) {
    if (entry.class_name != klass.name) continue;
    for (Field& field : klass.fields) {
      if (field.flags.is_static() && field.name() == entry.name) field.scope = &entry - scoped::statics + 1;
    }
  }
}

Object* own_statics(Thread& self, const Field& field) {
  const Ref* known = payer_of(self)->scoped_statics[field.scope].load(std::memory_order_acquire);
  return known != nullptr ? decode(*known) : scoped::fill(self, field);
}

Handle static_value(Thread& self, std::string_view class_name, std::string_view name) {
  Class& klass = boot_class(self, class_name);
  initialize(self, klass);
  const Field& field = jdk_field(klass, name);
  return self.handle(load_field(statics_for(self, field), field).as<Ref>());
}

bool has_own_value(Vm& vm, const App& app, std::string_view class_name, std::string_view field) {
  const Class* klass = vm.boot_loader.find_class(class_name);
  return klass != nullptr && app.scoped_statics[jdk_field(*klass, field).scope] != nullptr;
}

void drop_jdk_state(Vm& vm, App& app) {
  const auto drop = [&](std::atomic<Ref*>& slot) {
    if (Ref* global = slot.exchange(nullptr)) vm.global_handles.destroy(Handle{global});
  };
  std::ranges::for_each(app.scoped_statics, drop);
  drop(app.thread_group);
}

}  // namespace insula::vm
