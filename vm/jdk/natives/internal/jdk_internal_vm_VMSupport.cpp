#include "jdk/native_method.h"

namespace insula::vm {
namespace vm_support_natives {

Handle temporary_directory(Thread& self) { return new_string(self, "/tmp"); }

// The JMX agent keeps its address among them. The VM would add only what tools that attach ask for.
Handle agent_properties(Thread&, Handle properties) { return properties; }

constexpr NativeMethod table[] = {
    native<temporary_directory>("getVMTemporaryDirectory", "()Ljava/lang/String;"),
    native<agent_properties>("initAgentProperties", "(Ljava/util/Properties;)Ljava/util/Properties;"),
};

}  // namespace vm_support_natives

extern const NativeClass jdk_internal_vm_VMSupport{"jdk/internal/vm/VMSupport", vm_support_natives::table};

}  // namespace insula::vm
