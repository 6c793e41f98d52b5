#include "runtime/calls.h"

#include "model/loader.h"

namespace insula::vm {

Method& jdk_method(Thread& self, Class& klass, NameAndType method) {
  for (const Class* holder = &klass; holder != nullptr; holder = holder->super) {
    if (!holder->loader->is_jdk) continue;
    if (Method* found = holder->declared_method(method)) return *found;
  }
  raise(self, error::no_such_method, source_signature(klass.name, method.name, method.descriptor));
}

}  // namespace insula::vm
