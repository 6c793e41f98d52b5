#include "jdk/native_method.h"

namespace insula::vm {
namespace hotspot_thread_natives {

constexpr NativeMethod table[] = {
    refused("getInternalThreadCount", "()I"),
    refused("getInternalThreadTimes0", "([Ljava/lang/String;[J)I"),
};

}  // namespace hotspot_thread_natives

extern const NativeClass sun_management_HotspotThread{"sun/management/HotspotThread", hotspot_thread_natives::table};

}  // namespace insula::vm
