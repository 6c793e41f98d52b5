#include "jdk/native_method.h"
#include "jdk/reflection.h"
#include "runtime/allocation.h"

namespace insula::vm {
namespace security_manager_natives {

Handle class_context(Thread& self, Handle) {
  std::vector<Handle> classes;
  walk_stack(self, [&](const Activation& call) {
    const Method& method = call.method;
    if (!method.flags.is_native() && !is_reflection_plumbing(self.vm, method)) {
      classes.push_back(self.mirror(*method.holder));
    }
    return true;
  });
  return new_array_of(self, *self.vm.known.class_, classes);
}

constexpr NativeMethod table[] = {
    native<class_context>("getClassContext", "()[Ljava/lang/Class;"),
};

}  // namespace security_manager_natives

extern const NativeClass java_lang_SecurityManager{"java/lang/SecurityManager", security_manager_natives::table};

}  // namespace insula::vm
