#include "jdk/jdk.h"
#include "jdk/native_method.h"
#include "runtime/fields.h"

namespace insula::vm {
namespace module_natives {

Loader& loader_of_module(Thread& self, Handle module) {
  return self.vm.library->loader_of(self, get_field(self, module, "loader"));
}

Module& module_of(Thread& self, Handle module) {
  auto* named = get_field<Module*>(require_non_null(self, module), "vm_module");
  return named != nullptr ? *named : loader_of_module(self, module).unnamed_module;
}

std::string optional_text(Thread& self, Handle string) { return string ? text_of(self, string) : ""; }

std::vector<Package*> claim_packages(Thread& self, Loader& loader, std::string_view module, Handle names) {
  std::vector<Package*> packages;
  for (std::int32_t i = 0; names && i < names.length(); ++i) {
    const std::string name = text_of(self, names.element(self, i));
    Package& package = *packages.emplace_back(&loader.package(slashed(name)));
    const Module& owner = *package.module;
    if (!loader.is_jdk && (name == "java" || name.starts_with("java."))) {
      raise(self, error::illegal_argument, "Class loader {} tried to define prohibited package name: {}",
            loader.description, name);
    }
    // The classes of java.base come before their module.
    if (owner.is_named() || (package.has_classes && module != "java.base")) {
      raise(self, error::illegal_state, "Package {} for module {} is already in {} of the class loader", name, module,
            owner.is_named() ? "module " + owner.name : "the unnamed module");
    }
  }
  return packages;
}

void define_module(Thread& self, Handle object, bool is_open, Handle version, Handle location, Handle package_names) {
  Loader& loader = loader_of_module(self, object);
  const std::string name = text_of(self, get_field(self, object, "name"));
  const std::vector<Package*> packages = claim_packages(self, loader, name, package_names);

  Module& module = loader.arena.make<Module>(loader);
  module.name = name;
  module.version = optional_text(self, version);
  module.location = optional_text(self, location);
  module.is_open = is_open;
  loader.arena.keep(module.object, object.raw());
  set_field(object, "vm_module", &module);
  for (Package* package : packages) package->module = &module;
  if (loader.is_boot && name == "java.base") Jdk::of(self).on_base_module_defined(self);
}

// A null `to` stands for all unnamed modules.
void add_reads(Thread& self, Handle from, Handle to) {
  Module& reader = module_of(self, from);
  if (!to) {
    reader.reads_all_unnamed = true;
  } else if (reader.is_named()) {
    reader.loader.add_read(reader, module_of(self, to));
  }
}

Package& package_in(Thread& self, Handle module, Handle name) {
  return module_of(self, module).loader.package(slashed(text_of(self, name)));
}

void add_exports(Thread& self, Handle from, Handle package, Handle to) {
  Module& importer = module_of(self, to);
  importer.loader.grant(importer, package_in(self, from, package));
}

void add_exports_to_all(Thread& self, Handle from, Handle package) {
  package_in(self, from, package).exported_to_all = true;
}

void add_exports_to_unnamed(Thread& self, Handle from, Handle package) {
  package_in(self, from, package).exported_to_unnamed = true;
}

constexpr NativeMethod table[] = {
    native<define_module>("defineModule0",
                          "(Ljava/lang/Module;ZLjava/lang/String;Ljava/lang/String;[Ljava/lang/Object;)V"),
    native<add_reads>("addReads0", "(Ljava/lang/Module;Ljava/lang/Module;)V"),
    native<add_exports>("addExports0", "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V"),
    native<add_exports_to_all>("addExportsToAll0", "(Ljava/lang/Module;Ljava/lang/String;)V"),
    native<add_exports_to_unnamed>("addExportsToAllUnnamed0", "(Ljava/lang/Module;Ljava/lang/String;)V"),
};

}  // namespace module_natives

extern const NativeClass java_lang_Module{"java/lang/Module", module_natives::table};

}  // namespace insula::vm
