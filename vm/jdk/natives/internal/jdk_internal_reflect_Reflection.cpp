#include "jdk/native_method.h"
#include "jdk/reflection.h"
#include "runtime/linking/access.h"

namespace insula::vm {
namespace reflection_natives {

// A leaf, so the newest frame is that of the method that asks.
Class* caller_class(Thread& self) noexcept {
  bool is_asker = true;
  Class* caller = nullptr;
  walk_stack(self, [&](const Activation& call) {
    if (!std::exchange(is_asker, false) && !is_reflection_plumbing(self.vm, call.method)) caller = call.method.holder;
    return caller == nullptr;
  });
  return caller;
}

std::int32_t access_flags(Thread&, Class& klass) {
  if (klass.is_array()) return 0;
  return klass.is_primitive() ? class_modifiers(klass) : klass.flags.bits;
}

bool are_nestmates(Thread& self, Class& first, Class& second) {
  if (first.image == nullptr || second.image == nullptr) return &first == &second;
  return &nest_host_of(self, first) == &nest_host_of(self, second);
}

constexpr NativeMethod table[] = {
    native<caller_class>("getCallerClass", "()Ljava/lang/Class;"),
    native<access_flags>("getClassAccessFlags", "(Ljava/lang/Class;)I"),
    native<are_nestmates>("areNestMates", "(Ljava/lang/Class;Ljava/lang/Class;)Z"),
};

}  // namespace reflection_natives

extern const NativeClass jdk_internal_reflect_Reflection{"jdk/internal/reflect/Reflection", reflection_natives::table};

}  // namespace insula::vm
