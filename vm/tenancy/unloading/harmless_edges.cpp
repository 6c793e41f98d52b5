#include "tenancy/unloading/harmless_edges.h"

#include "jdk/jdk.h"
#include "runtime/fields.h"

namespace insula::vm {
namespace {

bool is_retired_loader(Thread& self, Handle object) {
  const Loader* loader = existing_loader_of(object);
  return (loader != nullptr ? loader->arena.tenant() : self.vm.heap.owner_of(object.raw())).retired;
}

// A thread that the JDK or a shared library starts on an app's first call inherits the app's context loader.
void replace_context_loader(Thread& self, Handle java_thread) {
  Handle survivor = get_field(self, java_thread, "contextClassLoader");
  while (survivor && is_retired_loader(self, survivor)) survivor = get_field(self, survivor, "parent");
  set_field(java_thread, "contextClassLoader", survivor);
}

bool is_of_retired_class(Handle object) { return object && object.klass().arena->tenant().retired; }

// Such a thread also copies the app's inheritable thread-locals. An entry without a key is one that its thread already
// takes for stale, so it can be made so from outside.
void drop_thread_locals(Thread& self, Handle map, bool is_inherited) {
  if (!map) return;
  const Handle table = get_field(self, map, "table");
  for (std::int32_t i = 0; i < table.length(); ++i) {
    const HandleScope scope{self};
    const Handle entry = table.element(self, i);
    if (!entry) continue;
    const Handle key = get_field(self, entry, "referent");
    const bool is_apps_key =
        is_of_retired_class(key) || (is_inherited && key && self.vm.heap.owner_of(key.raw()).retired);
    if (key && !is_apps_key && !is_of_retired_class(get_field(self, entry, "value"))) continue;
    set_field(entry, "referent", Handle{});
    set_field(entry, "value", Handle{});
  }
}

}  // namespace

void cut_harmless_edges(Thread& self) {
  const HandleScope scope{self};
  self.vm.threads.for_each([&](const Thread& thread) {
    const Handle java_thread = self.handle(thread.object);
    if (!java_thread) return;
    replace_context_loader(self, java_thread);
    drop_thread_locals(self, get_field(self, java_thread, "threadLocals"), false);
    drop_thread_locals(self, get_field(self, java_thread, "inheritableThreadLocals"), true);
  });
}

}  // namespace insula::vm
