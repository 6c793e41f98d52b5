#include "tenancy/unloading/harmless_edges.h"

#include <algorithm>

#include "jdk/backtrace.h"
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

// A class holds what a ClassValue has computed for it, and through that the ClassValue itself, as Groovy's and Jython's
// do. Nobody but the app could ask the app's ClassValue again.
void drop_class_values(Thread& self, Handle map) {
  const Handle table = get_field(self, map, "table");
  for (std::int32_t i = 0; i < table.length(); ++i) {
    const HandleScope scope{self};
    for (Handle link = table.element(self, i); link; link = get_field(self, link, "next")) {
      const Handle entry = get_field(self, link, "value");
      const Handle version = entry ? get_field(self, entry, "referent") : Handle{};
      if (version && is_of_retired_class(get_field(self, version, "classValue"))) set_field(entry, "value", Handle{});
    }
  }
}

void drop_class_values(Thread& self) {
  const std::uint32_t map_offset = jdk_field(*self.vm.known.class_, "classValueMap").offset;
  const auto of_class_and_arrays = [&](const Class* klass) {
    for (; klass != nullptr && klass->mirror != Ref::null; klass = klass->array_class) {
      const HandleScope scope{self};
      if (const Handle map = self.handle(decode(klass->mirror)->at<Ref>(map_offset))) drop_class_values(self, map);
    }
  };
  std::ranges::for_each(self.vm.known.primitives, of_class_and_arrays);
  self.vm.metaspace.for_each_arena([&](Arena& arena) {
    if (arena.tenant().is_system()) std::ranges::for_each(arena.classes(), of_class_and_arrays);
  });
}

// An exception that an initializer makes once, to throw often, records the stack of whichever app came first.
void forget_static_backtraces(Thread& self, const Class& klass) {
  Object* statics = klass.statics(Kind::reference);
  if (statics == nullptr) return;
  const auto is_retired = [](const Activation& call) { return call.method.holder->arena->tenant().retired.load(); };
  for (const Ref value : statics->elements<Ref>()) {
    if (value == Ref::null || !decode(value)->klass().is_subtype_of(*self.vm.known.throwable)) continue;
    const HandleScope scope{self};
    const Handle throwable = self.handle(value);
    if (std::ranges::any_of(activations_in(self, throwable), is_retired)) forget_backtrace(self, throwable);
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
  drop_class_values(self);
  self.vm.metaspace.for_each_arena([&](Arena& arena) {
    if (!arena.tenant().is_system()) return;
    for (const Class* klass : arena.classes()) forget_static_backtraces(self, *klass);
  });
}

}  // namespace insula::vm
