#include "jdk/native_method.h"

namespace insula::vm {
namespace stack_stream_factory_natives {

// The modes that the walker's natives know are the ones of this JDK.
bool knows_modes(Thread&) noexcept { return true; }

constexpr NativeMethod table[] = {
    native<knows_modes>("checkStackWalkModes", "()Z"),
};

}  // namespace stack_stream_factory_natives

extern const NativeClass java_lang_StackStreamFactory{"java/lang/StackStreamFactory",
                                                      stack_stream_factory_natives::table};

}  // namespace insula::vm
