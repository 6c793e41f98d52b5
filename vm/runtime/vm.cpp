#include "runtime/vm.h"

namespace insula::vm {
namespace {

Loader& create_boot_loader(Arena& arena) {
  Loader& loader = arena.make<Loader>(arena);
  loader.is_boot = true;
  loader.is_jdk = true;
  return loader;
}

}  // namespace

Vm::Vm(Options given)
    : options(std::move(given)),
      heap(options.heap, metaspace, system_tenant),
      boot_loader(create_boot_loader(metaspace.create_arena(system_tenant))),
      metaspace_trigger(options.metaspace_trigger) {}

}  // namespace insula::vm
