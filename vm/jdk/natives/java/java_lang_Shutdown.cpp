#include <cstdio>
#include <cstdlib>

#include "jdk/native_method.h"

namespace insula::vm {
namespace shutdown_natives {

// Runs no destructors, since other threads are still at work.
void halt(Thread& /*self*/, std::int32_t status) {
  std::fflush(nullptr);
  std::quick_exit(status);
}

constexpr NativeMethod table[] = {
    no_op("beforeHalt", "()V"),
    native<halt>("halt0", "(I)V"),
};

}  // namespace shutdown_natives

extern const NativeClass java_lang_Shutdown{"java/lang/Shutdown", shutdown_natives::table};

}  // namespace insula::vm
