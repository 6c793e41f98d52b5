#include "jdk/machine.h"
#include "jdk/native_method.h"
#include "runtime/allocation.h"

namespace insula::vm {
namespace misc_vm_natives {

// Serialization resolves classes with it.
Handle latest_user_defined_loader(Thread& self) {
  Handle found;
  walk_stack(self, [&](const Activation& activation) {
    const Loader& loader = *activation.method.holder->loader;
    if (!loader.is_jdk && !loader.is_reflection) found = self.handle(loader.object);
    return !found;
  });
  return found;
}

// Nanoseconds since `epoch_seconds`, or -1 if that is too far off.
std::int64_t nano_time_adjustment(Thread& /*self*/, std::int64_t epoch_seconds) noexcept {
  constexpr std::int64_t max_seconds = std::int64_t{1} << 32;
  const std::int64_t now = epoch_nanoseconds();
  const std::int64_t seconds = now / std::nano::den - epoch_seconds;
  return seconds >= max_seconds || seconds <= -max_seconds ? -1 : seconds * std::nano::den + now % std::nano::den;
}

Handle runtime_arguments(Thread& self) {
  std::vector<Handle> arguments;
  arguments.reserve(self.vm.options.arguments.size());
  for (const std::string& flag : self.vm.options.arguments) arguments.push_back(new_string(self, flag));
  return new_array_of(self, *self.vm.known.string, arguments);
}

constexpr NativeMethod table[] = {
    no_op("initialize", "()V"),  // registers natives
    native<latest_user_defined_loader>("latestUserDefinedLoader0", "()Ljava/lang/ClassLoader;"),
    native<nano_time_adjustment>("getNanoTimeAdjustment", "(J)J"),
    native<runtime_arguments>("getRuntimeArguments", "()[Ljava/lang/String;"),
};

}  // namespace misc_vm_natives

extern const NativeClass jdk_internal_misc_VM{"jdk/internal/misc/VM", misc_vm_natives::table};

}  // namespace insula::vm
