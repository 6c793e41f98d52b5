#include "jdk/native_method.h"
#include "jdk/reflective_call.h"

namespace insula::vm {
namespace constructor_accessor_natives {

constexpr NativeMethod table[] = {
    native<invoke_reflected_constructor>("newInstance0",
                                         "(Ljava/lang/reflect/Constructor;[Ljava/lang/Object;)Ljava/lang/Object;"),
};

}  // namespace constructor_accessor_natives

extern const NativeClass jdk_internal_reflect_NativeConstructorAccessorImpl{
    "jdk/internal/reflect/NativeConstructorAccessorImpl", constructor_accessor_natives::table};

}  // namespace insula::vm
