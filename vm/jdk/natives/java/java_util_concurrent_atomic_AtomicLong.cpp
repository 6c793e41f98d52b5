#include "jdk/native_method.h"

namespace insula::vm {
namespace atomic_long_natives {

bool is_lock_free(Thread&) noexcept { return std::atomic<std::int64_t>::is_always_lock_free; }

constexpr NativeMethod table[] = {
    native<is_lock_free>("VMSupportsCS8", "()Z"),
};

}  // namespace atomic_long_natives

extern const NativeClass java_util_concurrent_atomic_AtomicLong{"java/util/concurrent/atomic/AtomicLong",
                                                                atomic_long_natives::table};

}  // namespace insula::vm
