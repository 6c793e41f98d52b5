#include "jit/exits.h"

#include "interpreter/interpreter.h"
#include "jit/jit.h"
#include "runtime/allocation.h"
#include "runtime/calls.h"
#include "runtime/tenancy.h"

namespace insula::vm::jit {
namespace {

Slot run_runtime_call(Thread& self, RuntimeCall call, Slot first, Slot second) {
  switch (call) {
    case RuntimeCall::poll:
      self.poll(&first);
      return {};
    case RuntimeCall::new_instance:
      return Slot::of(allocate_instance(self, *first.as<Class*>()));
    case RuntimeCall::new_array:
      return Slot::of(allocate_array(self, *first.as<Class*>(), second.as<std::int32_t>()));
    case RuntimeCall::new_multi_array: {
      const auto* count = second.as<const std::int32_t*>();
      return Slot::of(new_multi_array(self, *first.as<Class*>(), {count + 1, static_cast<std::size_t>(*count)}).ref());
    }
    case RuntimeCall::lock:
      lock_unless_stopped(self, first.as<Object*>());
      return {};
    case RuntimeCall::unlock:
      unlock(self, first.as<Object*>());
      return {};
    case RuntimeCall::register_finalizer:
      self.vm.library->register_finalizer(self, self.handle(first.as<Ref>()));
      return {};
    case RuntimeCall::scoped_statics:
      return Slot::of(statics_for(self, *first.as<const Field*>()));
    case RuntimeCall::raise_null_pointer:
      raise(self, error::null_pointer);
    case RuntimeCall::raise_division_by_zero:
      raise_division_by_zero(self);
    case RuntimeCall::raise_array_index:
      raise_array_index(self, first.as<std::int32_t>(), second.as<std::int32_t>());
    case RuntimeCall::raise_array_store:
      raise_array_store(self, first.as<Object*>()->klass());
    case RuntimeCall::raise_class_cast:
      raise_class_cast(self, first.as<Object*>()->klass(), *second.as<Class*>());
  }
  return {};
}

template <RuntimeCall call>
void exit_to_runtime(Thread& self, FrameLink& stub, SavedRegisters& registers) noexcept {
  const ExitFrame exit{self, stub, &registers};
  const HandleScope scope{self};
  Slot* pushed = &stub.at<Slot>(sizeof stub);
  pushed[1] = catch_pending([&] { return run_runtime_call(self, call, pushed[0], pushed[1]); });
}

}  // namespace

RegisterExit exit_for(RuntimeCall call) {
  constexpr auto exits = []<std::size_t... index>(std::index_sequence<index...>) {
    return std::array<RegisterExit, runtime_call_count>{exit_to_runtime<static_cast<RuntimeCall>(index)>...};
  }(std::make_index_sequence<runtime_call_count>{});
  return exits[static_cast<std::size_t>(call)];
}

Slot exit_to_invoker(Thread& self, Method& method, const Slot* arguments, FrameLink& stub) noexcept {
  const ExitFrame exit{self, stub};
  return method.invoke(self, arguments);
}

Slot exit_to_interpreter(Thread& self, Method& method, const Slot* arguments, FrameLink& stub) noexcept {
  const ExitFrame exit{self, stub};
  return interpret(self, method, arguments);
}

Slot exit_for_first_call(Thread& self, Method& method, const Slot* arguments, FrameLink& stub) noexcept {
  Jit::of(self).store().choose_first_entry(method);
  return exit_to_invoker(self, method, arguments, stub);
}

Slot exit_to_select(Thread& self, Method& method, const Slot* arguments, FrameLink& stub) noexcept {
  const ExitFrame exit{self, stub};
  Method* selected = catch_pending([&] {
    const HandleScope scope{self};
    return &select_method(self, method, arguments[0].as<Object*>()->klass());
  });
  return selected != nullptr ? selected->invoke(self, arguments) : Slot{};
}

}  // namespace insula::vm::jit
