// Calling Java from C++. Arguments are handles and primitives; the result is one of those, or void.
#pragma once

#include <array>
#include <string_view>
#include <type_traits>

#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/linking/initialization.h"
#include "runtime/linking/selection.h"

namespace insula::vm {

inline Slot call_with_slots(Thread& self, Method& method, const Slot* arguments) {
  const Slot result = method.invoke(self, arguments);
  throw_if_pending(self);
  return result;
}

// Runs exactly `method`, whose class is initialized or being initialized.
template <class Result = void, class... Arguments>
Result call(Thread& self, Method& method, Arguments... arguments) {
  std::array<Slot, 2 * sizeof...(Arguments)> slots{};
  unsigned count = 0;
  [[maybe_unused]] const auto push = [&]<class T>(T argument) {
    if constexpr (std::is_same_v<T, Handle>) {
      slots[count++] = Slot::of(argument.ref());
    } else {
      slots[count] = Slot::of(argument);
      count += sizeof(T) == 8 ? 2 : 1;
    }
  };
  (push(arguments), ...);
  INSULA_ASSERT(count == method.info->argument_slots);
  [[maybe_unused]] const Slot result = call_with_slots(self, method, slots.data());
  if constexpr (std::is_same_v<Result, Handle>) {
    return self.handle(result.as<Ref>());
  } else if constexpr (!std::is_void_v<Result>) {
    return result.as<Result>();
  }
}

// The method that `klass` or its nearest ancestor in the JDK declares. Throws NoSuchMethodError.
Method& jdk_method(Thread& self, Class& klass, NameAndType method);

template <class Result = void, class... Arguments>
Result call_static(Thread& self, Class& klass, NameAndType method, Arguments... arguments) {
  initialize(self, klass);
  return call<Result>(self, jdk_method(self, klass, method), arguments...);
}

template <class Result = void, class... Arguments>
Result call_virtual(Thread& self, Handle receiver, NameAndType method, Arguments... arguments) {
  Class& klass = receiver.klass();
  return call<Result>(self, select_method(self, jdk_method(self, klass, method), klass), receiver, arguments...);
}

template <class... Arguments>
Handle construct(Thread& self, Class& klass, std::string_view descriptor, Arguments... arguments) {
  initialize(self, klass);
  Method& constructor = jdk_method(self, klass, {"<init>", descriptor});
  const Handle object = new_instance(self, klass);
  call(self, constructor, object, arguments...);
  return object;
}

}  // namespace insula::vm
