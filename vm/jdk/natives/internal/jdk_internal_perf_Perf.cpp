// The JDK's performance counters work, but no other process can read them.
#include <algorithm>

#include "jdk/native_method.h"
#include "jni/interface.h"

namespace insula::vm {
namespace perf_natives {

// The JDK makes a fixed number of counters, and keeps them for good.
Handle create_long(Thread& self, Handle, Handle /*name*/, std::int32_t, std::int32_t, std::int64_t value) {
  return new_direct_buffer(self, &self.vm.boot_loader.arena.make<std::int64_t>(value), sizeof value);
}

Handle create_bytes(Thread& self, Handle, Handle /*name*/, std::int32_t, std::int32_t, Handle value,
                    std::int32_t capacity) {
  const std::int32_t length = require_non_null(self, value).length();
  const auto bytes = self.vm.boot_loader.arena.make_array<std::uint8_t>(std::max(capacity, length));
  std::ranges::copy(value.elements<std::uint8_t>(), bytes.begin());
  return new_direct_buffer(self, bytes.data(), std::ssize(bytes));
}

std::int64_t ticks(Thread&, Object*) noexcept { return Clock::now().time_since_epoch().count(); }

std::int64_t ticks_per_second(Thread&, Object*) noexcept { return Clock::period::den; }

constexpr NativeMethod table[] = {
    no_op("registerNatives", "()V"),
    native<create_long>("createLong", "(Ljava/lang/String;IIJ)Ljava/nio/ByteBuffer;"),
    native<create_bytes>("createByteArray", "(Ljava/lang/String;II[BI)Ljava/nio/ByteBuffer;"),
    native<ticks>("highResCounter", "()J"),
    native<ticks_per_second>("highResFrequency", "()J"),
    refused("attach", "(Ljava/lang/String;II)Ljava/nio/ByteBuffer;"),
    refused("detach", "(Ljava/nio/ByteBuffer;)V"),
};

}  // namespace perf_natives

extern const NativeClass jdk_internal_perf_Perf{"jdk/internal/perf/Perf", perf_natives::table};

}  // namespace insula::vm
