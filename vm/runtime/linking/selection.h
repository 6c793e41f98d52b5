// Selecting the method that a call runs (JVMS 5.4.6).
#pragma once

#include "runtime/thread.h"

namespace insula::vm {

// Null if it takes select_method to tell. Runs no Java, and is no safepoint.
inline Method* try_select_method(Method& resolved, Class& receiver) {
  if (resolved.dispatch == Dispatch::direct) return &resolved;
  if (resolved.dispatch == Dispatch::vtable) return receiver.vtable()[resolved.table_index];
  const InterfaceTable* table = receiver.table_for(*resolved.holder);
  return table != nullptr ? table->methods[resolved.table_index].load(std::memory_order_acquire) : nullptr;
}

// For invokevirtual and invokeinterface. Throws IncompatibleClassChangeError, and is a safepoint only if it throws.
// An abstract method in a vtable throws when it is called.
Method& select_method(Thread& self, Method& resolved, Class& receiver);

[[noreturn]] void raise_not_implemented(Thread& self, const Class& receiver, const Class& interface);

// The nearest method like `resolved` in `klass` or a superclass that has none of the `excluded` flags.
Method* nearest_declaration(const Class& klass, const Method& resolved, unsigned excluded);

// For an invokespecial in `from` whose constant names the class `named`.
Method& select_special(Thread& self, Class& from, Class& named, Method& resolved);

}  // namespace insula::vm
