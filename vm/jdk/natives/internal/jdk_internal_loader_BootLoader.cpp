#include "jdk/native_method.h"
#include "runtime/allocation.h"

namespace insula::vm {
namespace boot_loader_natives {

Handle system_package_names(Thread& self) {
  std::vector<Handle> names;
  for (const Package* package : self.vm.boot_loader.packages()) {
    if (package->has_classes) names.push_back(new_string(self, package->name));
  }
  return new_array_of(self, *self.vm.known.string, names);
}

Handle system_package_location(Thread& self, Handle name) {
  const Package* package = self.vm.boot_loader.find_package(text_of(self, name));
  if (package == nullptr || !package->has_classes || !package->module.load()->is_named()) return {};
  return new_string(self, package->module.load()->location);
}

void set_unnamed_module(Thread& self, Handle module) {
  Loader& loader = self.vm.boot_loader;
  loader.arena.keep(loader.unnamed_module.object, module.raw());
}

constexpr NativeMethod table[] = {
    native<system_package_names>("getSystemPackageNames", "()[Ljava/lang/String;"),
    native<system_package_location>("getSystemPackageLocation", "(Ljava/lang/String;)Ljava/lang/String;"),
    native<set_unnamed_module>("setBootLoaderUnnamedModule0", "(Ljava/lang/Module;)V"),
};

}  // namespace boot_loader_natives

extern const NativeClass jdk_internal_loader_BootLoader{"jdk/internal/loader/BootLoader", boot_loader_natives::table};

}  // namespace insula::vm
