// Math may be an ulp off, so it need not go through JNI to StrictMath. These replace its bytecode in every tier, which
// keeps a result from changing when its caller is compiled; jit/routines/numbers.cpp calls the same functions.
#include "interpreter/arithmetic.h"
#include "jdk/native_method.h"

namespace insula::vm {
namespace math_natives {

template <double (*function)(double)>
double unary(Thread& /*self*/, double value) noexcept {
  return function(value);
}

double power(Thread& /*self*/, double base, double exponent) noexcept { return java::power(base, exponent); }

template <class T>
T fused(Thread& /*self*/, T a, T b, T c) noexcept {
  return std::fma(a, b, c);
}

constexpr NativeMethod table[] = {
    native<unary<std::sin>>("sin", "(D)D"), native<unary<std::cos>>("cos", "(D)D"),
    native<unary<std::tan>>("tan", "(D)D"), native<unary<std::exp>>("exp", "(D)D"),
    native<unary<std::log>>("log", "(D)D"), native<power>("pow", "(DD)D"),
    native<fused<double>>("fma", "(DDD)D"), native<fused<float>>("fma", "(FFF)F"),
};

}  // namespace math_natives

extern const NativeClass java_lang_Math{"java/lang/Math", math_natives::table};

}  // namespace insula::vm
