// Natives so small that the way out of compiled code would be most of their cost, and BigInteger's squares.
#include <cmath>

#include "interpreter/arithmetic.h"
#include "jit/routines/big_numbers.h"
#include "jit/routines/binding.h"

namespace insula::vm::jit {
namespace {

template <class Bits>
Bits same_bits(Bits bits) {
  return bits;
}

template <double (*function)(double)>
double of_double(double value) {
  return function(value);
}

template <class T>
T fused_multiply_add(T a, T b, T c) {
  return std::fma(a, b, c);
}

// BigInteger has checked the lengths.
Object* square_magnitude(Array<std::uint32_t> number, std::int32_t length, Array<std::uint32_t> square) {
  const Magnitude factor = number.all().first(length);
  multiply_magnitudes(factor, factor, square.all());
  return square.object;
}

}  // namespace

RoutineList number_routines() {
  using enum Effect;
  constexpr std::string_view math = "java/lang/Math";
  return {
      routine<same_bits<std::int32_t>>("java/lang/Float", "floatToRawIntBits", "(F)I", reads),
      routine<same_bits<std::int32_t>>("java/lang/Float", "intBitsToFloat", "(I)F", reads),
      routine<same_bits<std::int64_t>>("java/lang/Double", "doubleToRawLongBits", "(D)J", reads),
      routine<same_bits<std::int64_t>>("java/lang/Double", "longBitsToDouble", "(J)D", reads),
      routine<of_double<std::sqrt>>("java/lang/StrictMath", "sqrt", "(D)D", reads),
      routine<of_double<std::sin>>(math, "sin", "(D)D", reads),
      routine<of_double<std::cos>>(math, "cos", "(D)D", reads),
      routine<of_double<std::tan>>(math, "tan", "(D)D", reads),
      routine<of_double<std::exp>>(math, "exp", "(D)D", reads),
      routine<of_double<std::log>>(math, "log", "(D)D", reads),
      routine<java::power>(math, "pow", "(DD)D", reads),
      routine<fused_multiply_add<double>>(math, "fma", "(DDD)D", reads),
      routine<fused_multiply_add<float>>(math, "fma", "(FFF)F", reads),
      routine<square_magnitude>("java/math/BigInteger", "implSquareToLen", "([II[II)[I", writes),
  };
}

}  // namespace insula::vm::jit
