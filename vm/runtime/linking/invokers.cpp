#include "runtime/linking/invokers.h"

#include <vector>

#include "runtime/exceptions.h"

namespace insula::vm {
namespace {

Slot invoke_abstract(Thread& self, Method& method, const Slot* arguments) noexcept {
  return catch_pending([&]() -> Slot {
    raise(self, error::abstract_method, "Receiver class {} has no implementation of '{}'",
          arguments[0].as<Object*>()->klass().external_name(), method.signature());
  });
}

// An object becomes finalizable when Object's constructor completes (JLS 12.6.1).
Slot invoke_object_constructor(Thread& self, Method& method, const Slot* arguments) noexcept {
  auto* object = arguments[0].as<Object*>();
  if (object->klass().has_finalizer) {
    const NativeFrame frame{self, method};
    catch_pending([&] { self.vm.library->register_finalizer(self, self.handle(object)); });
  }
  return {};
}

// Binding may run Java, so the references among the arguments wait in handles.
Slot bind_and_invoke(Thread& self, Method& method, const Slot* arguments) noexcept {
  std::vector<Slot> slots{arguments, arguments + method.info->argument_slots};
  {
    const NativeFrame frame{self, method};
    std::vector<std::pair<Slot*, Handle>> references;
    Slot* next = slots.data();
    const auto pass = [&](Kind kind) {
      if (kind == Kind::reference) references.emplace_back(next, self.handle(next->as<Ref>()));
      next += slots_of(kind);
    };
    if (!method.flags.is_static()) pass(Kind::reference);
    for (const std::string_view type : Parameters{method.descriptor()}) pass(kind_of(type));

    catch_pending([&] { self.vm.library->bind_native(self, method); });
    if (self.has_exception()) return {};
    for (const auto& [slot, handle] : references) *slot = Slot::of(handle.ref());
  }
  return method.invoke(self, slots.data());
}

}  // namespace

Invoker first_invoker(const Vm& vm, const ClassImage& image, const MethodInfo& method) {
  if (method.flags.is_abstract()) return invoke_abstract;
  if (method.flags.is_native()) return bind_and_invoke;
  return image.super_name.empty() && method.is_constructor() ? invoke_object_constructor : vm.interpreter;
}

}  // namespace insula::vm
