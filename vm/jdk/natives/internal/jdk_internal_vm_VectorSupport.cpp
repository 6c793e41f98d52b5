#include "jdk/native_method.h"

namespace insula::vm {
namespace vector_support_natives {

// The compilers have no vector registers, so the Vector API runs its own Java code, on the narrowest shape.
std::int32_t max_lane_count(Thread&, Class& /*element*/) { return -1; }

constexpr NativeMethod table[] = {
    no_op("registerNatives", "()I"),
    native<max_lane_count>("getMaxLaneCount", "(Ljava/lang/Class;)I"),
};

}  // namespace vector_support_natives

extern const NativeClass jdk_internal_vm_VectorSupport{"jdk/internal/vm/vector/VectorSupport",
                                                       vector_support_natives::table};

}  // namespace insula::vm
