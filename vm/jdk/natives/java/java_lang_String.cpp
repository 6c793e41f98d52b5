#include "jdk/native_method.h"

namespace insula::vm {
namespace string_natives {

Object* intern_string(Thread& self, Object* string) noexcept {
  return self.vm.strings.intern(self, bytes_of(self, string), string);
}

constexpr NativeMethod table[] = {
    native<intern_string>("intern", "()Ljava/lang/String;"),
};

}  // namespace string_natives

extern const NativeClass java_lang_String{"java/lang/String", string_natives::table};

}  // namespace insula::vm
