#include "jdk/native_method.h"

namespace insula::vm {
namespace polymorphic_natives {

// Bytecode never gets here; reflection and JNI may not.
constexpr NativeMethod table[] = {
    refused("invoke", "([Ljava/lang/Object;)Ljava/lang/Object;"),
    refused("invokeExact", "([Ljava/lang/Object;)Ljava/lang/Object;"),
};

}  // namespace polymorphic_natives

extern const NativeClass java_lang_invoke_MethodHandle{"java/lang/invoke/MethodHandle", polymorphic_natives::table};

}  // namespace insula::vm
