// Mirrors and class loaders: where the VM's classes meet their Java objects.

#include "jdk/jdk.h"
#include "runtime/calls.h"
#include "runtime/fields.h"

namespace insula::vm {
namespace {

// As java.lang.ClassLoader keeps it: "'app'", "'shop' @1b6d3586" or "p.MyLoader @4554617c".
std::string description_of(Thread& self, Handle loader) {
  const Handle description = get_field(self, loader, "nameAndId");
  return description ? text_of(self, description) : loader.klass().external_name();
}

}  // namespace

std::optional<ClassLibrary::BootClass> Jdk::read_boot_class(std::string_view name) {
  const Package* package = vm_.boot_loader.find_package(package_of(name));
  const Module& module = package != nullptr ? *package->module : vm_.boot_loader.unnamed_module;
  if (has_base_module_ && !module.is_named()) return std::nullopt;
  auto bytes = installation.read_class(has_base_module_ ? module.name : "java.base", name);
  if (!bytes) return std::nullopt;
  return BootClass{std::move(*bytes), has_base_module_ ? std::string_view{module.location} : "jrt:/java.base"};
}

void Jdk::create_mirror(Thread& self, Class& klass, Handle protection_domain, Handle class_data) {
  const Handle mirror = new_instance(self, *vm_.known.class_);
  mirror.set(vm_.known.mirror_class, klass.id());
  mirror.set(JavaField<Arena*>{vm_.known.class_->special_offset}, klass.arena);
  set_field(mirror, "classLoader", Handle{&klass.loader->object});
  if (protection_domain) set_field(mirror, "vm_protection_domain", protection_domain);
  if (class_data) set_field(mirror, "classData", class_data);
  if (klass.is_array()) set_field(mirror, "componentType", self.mirror(*klass.component));
  klass.arena->keep(klass.mirror, mirror.raw());

  const std::lock_guard lock{mutex_};
  if (has_base_module_) {
    set_field(mirror, "module", Handle{&klass.package->module.load()->object});
  } else {
    classes_without_module_.push_back(&klass);
  }
}

void Jdk::on_base_module_defined(Thread& self) {
  const std::lock_guard lock{mutex_};
  has_base_module_ = true;
  for (const Class* klass : std::exchange(classes_without_module_, {})) {
    set_field(self.mirror(*klass), "module", Handle{&klass->package->module.load()->object});
  }
}

// The arena keeps the class in any case. Tools that look for a loader's classes read this list.
void Jdk::register_class(Thread& self, Class& klass) {
  const HandleScope scope{self};
  call_virtual(self, self.handle(klass.loader->object), {"addClass", "(Ljava/lang/Class;)V"}, self.mirror(klass));
}

Handle Jdk::load_class(Thread& self, Loader& loader, std::string_view name) {
  return call_virtual<Handle>(self, self.handle(loader.object), {"loadClass", "(Ljava/lang/String;)Ljava/lang/Class;"},
                              new_string(self, dotted(name)));
}

Loader* existing_loader_of(Handle loader) { return get_field<Loader*>(loader, "vm_loader"); }

Loader& Jdk::loader_of(Thread& self, Handle object) {
  if (!object) return vm_.boot_loader;
  if (Loader* loader = existing_loader_of(object)) return *loader;

  // A loader belongs to its parent's tenant if that is an app, else to its creator's, in whose region it lies.
  // A reflection accessor's loader serves everybody who uses the method, so it always follows its parent.
  const std::string_view type = object.klass().loader->is_boot ? object.klass().name : "";
  const bool is_reflection = type == "jdk/internal/reflect/DelegatingClassLoader";
  Tenant& inherited = loader_of(self, get_field(self, object, "parent")).arena.tenant();
  Tenant& tenant = inherited.is_system() && !is_reflection ? vm_.heap.owner_of(object.raw()) : inherited;

  const std::lock_guard lock{mutex_};
  if (Loader* winner = existing_loader_of(object)) return *winner;
  Arena& arena = vm_.metaspace.create_arena(tenant);
  Loader& loader = arena.make<Loader>(arena);
  loader.description = description_of(self, object);
  loader.is_jdk = type == "jdk/internal/loader/ClassLoaders$PlatformClassLoader";
  loader.is_reflection = is_reflection;
  loader.is_parallel_capable = static_cast<bool>(get_field(self, object, "parallelLockMap"));
  arena.keep(loader.object, object.raw());
  arena.keep(loader.unnamed_module.object, get_field(self, object, "unnamedModule").raw());
  set_field(object, "vm_arena", &arena);
  set_field(object, "vm_loader", &loader);
  return loader;
}

}  // namespace insula::vm
