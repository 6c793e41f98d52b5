#include <algorithm>
#include <thread>

#include "jdk/native_method.h"

namespace insula::vm {
namespace scoped_memory_access_natives {

// Each access to a memory segment checks the scope and touches the memory within one method of ScopedMemoryAccess.
bool is_accessing_memory(Thread& thread, const Class& accessors) {
  bool found = false;
  walk_stack(thread, [&](const Activation& call) {
    found = call.method.holder == &accessors && call.method.name().ends_with("Internal");
    return !found;
  });
  return found;
}

// The scope already refuses new accesses. Waits until each thread has been seen outside of one.
bool close_scope(Thread& self, Handle receiver, Handle /*scope*/, Handle /*error*/) {
  std::vector<Thread*> suspects;
  self.vm.threads.for_each([&](Thread& thread) { suspects.push_back(&thread); });
  while (!suspects.empty()) {
    {
      const StopTheWorld pause{self};
      std::erase_if(suspects, [&](Thread* thread) { return !is_accessing_memory(*thread, receiver.klass()); });
    }
    std::this_thread::yield();
  }
  return true;
}

constexpr NativeMethod table[] = {
    no_op("registerNatives", "()V"),
    native<close_scope>("closeScope0",
                        "(Ljdk/internal/misc/ScopedMemoryAccess$Scope;"
                        "Ljdk/internal/misc/ScopedMemoryAccess$Scope$ScopedAccessError;)Z"),
};

}  // namespace scoped_memory_access_natives

extern const NativeClass jdk_internal_misc_ScopedMemoryAccess{"jdk/internal/misc/ScopedMemoryAccess",
                                                              scoped_memory_access_natives::table};

}  // namespace insula::vm
