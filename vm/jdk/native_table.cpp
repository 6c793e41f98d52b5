// Finding a native method's code: in the VM's own table, else in the JDK's or the app's libraries.

#include <unordered_map>

#include "jdk/jdk.h"
#include "jdk/native_method.h"
#include "jni/interface.h"
#include "runtime/calls.h"

namespace insula::vm {

#define NATIVES(name) extern const NativeClass name;
#include "jdk/natives/classes.def"
#undef NATIVES

namespace {

std::span<const NativeMethod> own_natives_of(std::string_view class_name) {
  // Never destroyed: daemon threads may load classes while the process exits.
  static const auto& by_class = *new std::unordered_map<std::string_view, std::span<const NativeMethod>>{
#define NATIVES(table) {(table).name, (table).methods},
#include "jdk/natives/classes.def"
#undef NATIVES
  };
  const auto found = by_class.find(class_name);
  return found != by_class.end() ? found->second : std::span<const NativeMethod>{};
}

}  // namespace

void install_own_natives(Class& klass) {
  for (const NativeMethod& native : own_natives_of(klass.name)) {
    Method* method = klass.declared_method({native.name, native.descriptor});
    if (method == nullptr) continue;  // updates of the JDK add and drop a few
    method->flags.bits |= AccessFlags::native;
    method->invoker = native.invoker;
  }
}

void Jdk::bind_native(Thread& self, Method& method) {
  Loader& loader = *method.holder->loader;
  const auto in_libjava = [&](const std::string& symbol) { return installation.libjava_symbol(symbol); };
  const auto in_loaded_libraries = [&](const std::string& symbol) {
    return reinterpret_cast<void*>(call_static<std::int64_t>(
        self, *vm_.known.class_loader, {"findNative", "(Ljava/lang/ClassLoader;Ljava/lang/String;)J"},
        self.handle(loader.object), new_string(self, symbol)));
  };
  if (loader.is_boot && bind_jni_method(method, in_libjava)) return;
  if (!bind_jni_method(method, in_loaded_libraries)) raise(self, error::unsatisfied_link, "'{}'", method.signature());
}

Slot refuse_native(Thread& self, Method& method, const Slot* /*arguments*/) noexcept {
  const NativeFrame frame{self, method};
  return catch_pending(
      [&]() -> Slot { raise(self, error::unsupported, "Insula does not offer '{}'", method.signature()); });
}

}  // namespace insula::vm
