#include "jdk/native_method.h"

namespace insula::vm {
namespace vm_support_natives {

Handle temporary_directory(Thread& self) { return new_string(self, "/tmp"); }

constexpr NativeMethod table[] = {
    native<temporary_directory>("getVMTemporaryDirectory", "()Ljava/lang/String;"),
    refused("initAgentProperties", "(Ljava/util/Properties;)Ljava/util/Properties;"),
};

}  // namespace vm_support_natives

extern const NativeClass jdk_internal_vm_VMSupport{"jdk/internal/vm/VMSupport", vm_support_natives::table};

}  // namespace insula::vm
