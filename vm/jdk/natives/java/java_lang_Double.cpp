#include <bit>

#include "jdk/native_method.h"

namespace insula::vm {
namespace double_natives {

std::int64_t to_bits(Thread& /*self*/, double value) noexcept { return std::bit_cast<std::int64_t>(value); }

double from_bits(Thread& /*self*/, std::int64_t bits) noexcept { return std::bit_cast<double>(bits); }

constexpr NativeMethod table[] = {
    native<to_bits>("doubleToRawLongBits", "(D)J"),
    native<from_bits>("longBitsToDouble", "(J)D"),
};

}  // namespace double_natives

extern const NativeClass java_lang_Double{"java/lang/Double", double_natives::table};

}  // namespace insula::vm
