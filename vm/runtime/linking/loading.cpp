#include "runtime/linking/loading.h"

#include "runtime/exceptions.h"
#include "runtime/linking/definition.h"
#include "runtime/monitors.h"
#include "runtime/vm.h"

namespace insula::vm {
namespace {

Class* try_load_array_class(Thread& self, Loader& loader, std::string_view name) {
  if (!is_field_descriptor(name)) return nullptr;
  const std::string_view component = name.substr(1);
  const Kind kind = kind_of(component);
  Class* klass =
      kind == Kind::reference ? try_load_class(self, loader, class_name_of(component)) : &self.vm.known.primitive(kind);
  return klass != nullptr ? &array_of(self, *klass) : nullptr;
}

Class* try_load_boot_class(Thread& self, std::string_view name) {
  auto file = self.vm.library->read_boot_class(name);
  return file ? &define_boot_class(self, {.bytes = std::move(file->bytes), .name = name, .source = file->source})
              : nullptr;
}

Class* ask_loader(Thread& self, Loader& loader, std::string_view name) {
  const HandleScope scope{self};
  std::optional<Locked> one_at_a_time;
  if (!loader.is_parallel_capable) {
    one_at_a_time.emplace(self, self.handle(loader.object));
    // Such a loader need not expect to be asked twice, as it would be by threads that have queued for it.
    if (Class* klass = loader.find_class(name)) return klass;
  }
  const Handle mirror = self.vm.library->load_class(self, loader, name);
  if (!mirror || self.vm.class_of(mirror).name != name) return nullptr;
  Class& klass = self.vm.class_of(mirror);
  // The loader's table must not outlive the class, and not every loader delegates to one that it holds.
  if (klass.loader != &loader && !klass.loader->is_jdk) loader.arena.keep(mirror.raw());
  return &self.vm.loader_constraints.record_class(self, loader, klass);
}

}  // namespace

Class* try_load_class(Thread& self, Loader& loader, std::string_view name) {
  if (name.starts_with('[')) return try_load_array_class(self, loader, name);
  if (Class* klass = loader.find_class(name)) return klass;
  return loader.is_boot ? try_load_boot_class(self, name) : ask_loader(self, loader, name);
}

Class& load_class(Thread& self, Loader& loader, std::string_view name) {
  if (Class* klass = catch_pending([&] { return try_load_class(self, loader, name); })) return *klass;
  if (self.has_exception() && !pending_is(self, error::class_not_found)) throw PendingException{};
  const HandleScope scope{self};
  const Handle cause = self.take_exception();
  raise(self, new_throwable(self, error::no_class_def, name, cause));
}

Class& boot_class(Thread& self, std::string_view name) { return load_class(self, self.vm.boot_loader, name); }

Class& load_type(Thread& self, Loader& loader, std::string_view descriptor) {
  const Kind kind = kind_of(descriptor);
  return kind == Kind::reference ? load_class(self, loader, class_name_of(descriptor)) : self.vm.known.primitive(kind);
}

}  // namespace insula::vm
