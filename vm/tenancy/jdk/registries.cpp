#include "tenancy/jdk/registries.h"

#include "jdk/jdk.h"
#include "runtime/calls.h"
#include "runtime/fields.h"
#include "runtime/linking/loading.h"
#include "tenancy/jdk/scoped_statics.h"
#include "tenancy/stopping/position.h"
#include "tenancy/supervision.h"

namespace insula::vm {
namespace {

// An app's groups are unlinked and not destroyed, since a thread that outlives it may be in one.
void prune_thread_groups(Thread& self, Handle parent, const App& app) {
  const Handle children = get_field(self, parent, "groups");
  for (std::int32_t i = children ? children.length() : 0; i-- > 0;) {
    const HandleScope scope{self};
    const Handle child = children.element(self, i);
    if (!child) continue;
    const Tenant& maker = self.vm.heap.owner_of(child.raw());
    const bool is_apps = &maker == &app || belongs_to(child.klass(), app);
    if (is_apps || maker.is_system()) prune_thread_groups(self, child, app);
    if (!is_apps) continue;
    const NameAndType remove{"remove", "(Ljava/lang/ThreadGroup;)V"};
    call(self, jdk_method(self, parent.klass(), remove), parent, child);
  }
}

// Null unless the class is initialized.
Handle static_of(Thread& self, Loader& loader, std::string_view class_name, std::string_view field) {
  const Class* klass = loader.find_class(class_name);
  return klass != nullptr && klass->is_initialized() ? self.handle(get_static(*klass, field).as<Ref>()) : Handle{};
}

// Returns whether it has removed any. `collection` may be null.
bool remove_where(Thread& self, Handle collection, FunctionRef<bool(Handle)> is_unwanted) {
  if (!collection) return false;
  bool has_removed = false;
  const Handle items = call_virtual<Handle>(self, collection, {"toArray", "()[Ljava/lang/Object;"});
  for (std::int32_t i = 0; i < items.length(); ++i) {
    if (const Handle item = items.element(self, i); is_unwanted(item))
      has_removed |= call_virtual<bool>(self, collection, {"remove", "(Ljava/lang/Object;)Z"}, item);
  }
  return has_removed;
}

Handle values_of(Thread& self, Handle map) {
  return call_virtual<Handle>(self, map, {"values", "()Ljava/util/Collection;"});
}

void prune_drivers(Thread& self, const App& app) {
  const Handle platform = static_value(self, "jdk/internal/loader/ClassLoaders", "PLATFORM_LOADER");
  remove_where(
      self, static_of(self, self.vm.library->loader_of(self, platform), "java/sql/DriverManager", "registeredDrivers"),
      [&](Handle entry) { return belongs_to(get_field(self, entry, "driver").klass(), app); });
}

void prune_time_zones(Thread& self, const App& app) {
  constexpr std::string_view registry = "java/time/zone/ZoneRulesProvider";
  const auto is_apps = [&](Handle provider) { return belongs_to(provider.klass(), app); };
  if (!remove_where(self, static_of(self, self.vm.boot_loader, registry, "PROVIDERS"), is_apps)) return;
  const Handle zones = static_of(self, self.vm.boot_loader, registry, "ZONES");
  remove_where(self, values_of(self, zones), is_apps);
  const Handle ids = call_static<Handle>(self, boot_class(self, "java/util/Set"),
                                         {"copyOf", "(Ljava/util/Collection;)Ljava/util/Set;"},
                                         call_virtual<Handle>(self, zones, {"keySet", "()Ljava/util/Set;"}));
  set_static(boot_class(self, registry), "ZONE_IDS", Slot::of(ids.ref()));
}

// An exported object's entry holds the context loader that it was exported with.
void prune_remote_objects(Thread& self, const App& app) {
  constexpr std::string_view table = "sun/rmi/transport/ObjectTable";
  const Handle by_id = static_of(self, self.vm.boot_loader, table, "objTable");
  if (!by_id) return;
  const Locked locked{self, static_of(self, self.vm.boot_loader, table, "tableLock")};
  const Handle targets = call_virtual<Handle>(self, values_of(self, by_id), {"toArray", "()[Ljava/lang/Object;"});
  for (std::int32_t i = 0; i < targets.length(); ++i) {
    const Handle target = targets.element(self, i);
    if (const Handle loader = get_field(self, target, "ccl"); loader && &tenant_of(self.vm, loader.raw()) == &app)
      call_static(self, boot_class(self, table), {"removeTarget", "(Lsun/rmi/transport/Target;)V"}, target);
  }
}

// One that stays listed refuses whoever opens the same archive next.
void prune_zip_file_systems(Thread& self, const App& app) {
  const Handle providers =
      static_of(self, self.vm.boot_loader, "java/nio/file/spi/FileSystemProvider", "installedProviders");
  if (!providers) return;
  const Handle all = call_virtual<Handle>(self, providers, {"toArray", "()[Ljava/lang/Object;"});
  for (std::int32_t i = 0; i < all.length(); ++i) {
    const Handle provider = all.element(self, i);
    if (provider.klass().name != "jdk/nio/zipfs/ZipFileSystemProvider") continue;
    const Handle open = get_field(self, provider, "filesystems");
    const Locked locked{self, open};
    remove_where(self, values_of(self, open), [&](Handle one) { return &self.vm.heap.owner_of(one.raw()) == &app; });
  }
}

// Senders go through the list without its lock, so it is replaced and not changed.
void prune_listeners_of(Thread& self, Handle emitter, const App& app) {
  const Locked locked{self, get_field(self, emitter, "listenerLock")};
  const Handle rest = construct(self, boot_class(self, "java/util/ArrayList"), "(Ljava/util/Collection;)V",
                                get_field(self, emitter, "listenerList"));
  const auto is_apps = [&](Handle entry) {
    return &self.vm.heap.owner_of(entry.raw()) == &app && !is_shared_code(get_field(self, entry, "listener").klass());
  };
  if (remove_where(self, rest, is_apps)) set_field(emitter, "listenerList", rest);
}

void prune_memory_listeners(Thread& self, const App& app) {
  Loader& boot = self.vm.boot_loader;
  if (const Handle memory = static_of(self, boot, "sun/management/ManagementFactoryHelper", "memoryMBean"))
    prune_listeners_of(self, memory, app);
  const Handle managers = static_of(self, boot, "sun/management/MemoryImpl", "mgrs");
  for (std::int32_t i = 0; managers && i < managers.length(); ++i)
    prune_listeners_of(self, managers.element(self, i), app);
}

}  // namespace

void join_thread_group(Thread& self, App& app) {
  const HandleScope scope{self};
  const Shelter shelter{self};
  if (app.thread_group == nullptr) {
    const Handle made = self.vm.global_handles.create(construct(self, boot_class(self, "java/lang/ThreadGroup"),
                                                                "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V",
                                                                Jdk::of(self).main_group, new_string(self, app.name)));
    if (Ref* none = nullptr; !app.thread_group.compare_exchange_strong(none, made.slot()))
      self.vm.global_handles.destroy(made);
  }
  const Handle group = self.handle(*app.thread_group.load());
  const Handle java_thread{&self.object};
  call_virtual(self, group, {"addUnstarted", "()V"});
  call_virtual(self, group, {"add", "(Ljava/lang/Thread;)V"}, java_thread);
  call_virtual(self, get_field(self, java_thread, "group"), {"threadTerminated", "(Ljava/lang/Thread;)V"}, java_thread);
  set_field(java_thread, "group", group);
}

void start_finalizer_thread(Thread& self) {
  const Shelter shelter{self};
  const Handle thread = construct(self, boot_class(self, "java/lang/ref/Finalizer$FinalizerThread"),
                                  "(Ljava/lang/ThreadGroup;)V", Handle{});
  set_field(thread, "daemon", true);
  call_virtual(self, thread, {"start", "()V"});
}

void run_own_exit_hooks(Thread& self) {
  const std::shared_ptr<App> app = self.supervision->payer;
  for (const auto& [holder, field] :
       {std::pair{"java/lang/ApplicationShutdownHooks", "hooks"}, std::pair{"java/io/DeleteOnExitHook", "files"}}) {
    if (!has_own_value(self.vm, *app, holder, field)) continue;
    catch_pending([&, name = holder] { call_static(self, boot_class(self, name), {"runHooks", "()V"}); });
    self.exception = Ref::null;  // the hooks' threads have reported their own
  }
}

void prune_registries(Thread& self, App& app) {
  const HandleScope scope{self};
  prune_thread_groups(self, Jdk::of(self).system_group, app);
  prune_drivers(self, app);
  prune_time_zones(self, app);
  prune_remote_objects(self, app);
  prune_zip_file_systems(self, app);
  prune_memory_listeners(self, app);
}

bool holds_file_locks(Object* object) {
  const Class& klass = object->klass();
  return klass.name == "sun/nio/ch/FileChannelImpl" &&
         object->at<Ref>(jdk_field(klass, "fileLockTable").offset) != Ref::null;
}

void forget_file_locks(Thread& self, Handle channel) {
  call_virtual<Handle>(self, get_field(self, channel, "fileLockTable"), {"removeAll", "()Ljava/util/List;"});
}

}  // namespace insula::vm
