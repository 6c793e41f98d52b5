#pragma once

#include "runtime/vm.h"

namespace insula::vm {

// Makes `copy` another method of `holder` with the same declaration, which has never run.
inline void copy_method(Vm& vm, const Method& original, Class& holder, Method& copy) {
  copy.invoker = original.invoker.load();
  copy.entry = vm.compiler != nullptr ? vm.compiler->invoker_entry : nullptr;
  copy.holder = &holder;
  copy.info = original.info;
  copy.table_index = original.table_index;
  copy.flags = original.flags;
  copy.dispatch = original.dispatch;
  copy.is_overridden = original.is_overridden.load();
  copy.is_hidden = original.is_hidden;
  copy.is_caller_sensitive = original.is_caller_sensitive;
}

// From now on `invoker` runs in place of the method's code, and takes no lock.
inline void make_native(Method& method, Invoker invoker) {
  method.flags.bits = (method.flags.bits | AccessFlags::native) & ~AccessFlags::synchronized;
  method.invoker = invoker;
}

}  // namespace insula::vm
