#include "tenancy/harmless_edges.h"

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
  const JavaField<Handle> field = field_named<Handle>(java_thread.klass(), "contextClassLoader");
  const Handle inherited = java_thread.get(self, field);
  Handle survivor = inherited;
  while (survivor && is_retired_loader(self, survivor)) survivor = get_field(self, survivor, "parent");
  if (survivor != inherited)
    compare_and_exchange_reference(java_thread.raw()->at<Ref>(field.offset), inherited.ref(), survivor.ref());
}

}  // namespace

void cut_harmless_edges(Thread& self) {
  const HandleScope scope{self};
  self.vm.threads.for_each([&](const Thread& thread) {
    if (const Handle java_thread = self.handle(thread.object)) replace_context_loader(self, java_thread);
  });
}

}  // namespace insula::vm
