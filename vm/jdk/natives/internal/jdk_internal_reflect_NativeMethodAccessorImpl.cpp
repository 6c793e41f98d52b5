#include "jdk/native_method.h"
#include "jdk/reflective_call.h"

namespace insula::vm {
namespace method_accessor_natives {

constexpr NativeMethod table[] = {
    native<invoke_reflected_method>(
        "invoke0", "(Ljava/lang/reflect/Method;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;"),
};

}  // namespace method_accessor_natives

extern const NativeClass jdk_internal_reflect_NativeMethodAccessorImpl{"jdk/internal/reflect/NativeMethodAccessorImpl",
                                                                       method_accessor_natives::table};

}  // namespace insula::vm
