#include <bit>

#include "jdk/native_method.h"

namespace insula::vm {
namespace float_natives {

std::int32_t to_bits(Thread& /*self*/, float value) noexcept { return std::bit_cast<std::int32_t>(value); }

float from_bits(Thread& /*self*/, std::int32_t bits) noexcept { return std::bit_cast<float>(bits); }

constexpr NativeMethod table[] = {
    native<to_bits>("floatToRawIntBits", "(F)I"),
    native<from_bits>("intBitsToFloat", "(I)F"),
};

}  // namespace float_natives

extern const NativeClass java_lang_Float{"java/lang/Float", float_natives::table};

}  // namespace insula::vm
