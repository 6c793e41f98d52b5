// Natives so small that the way through JNI would be all of their cost.
#include <cmath>

#include "jit/routines/binding.h"

namespace insula::vm::jit {
namespace {

template <class Bits>
Bits same_bits(Bits bits) {
  return bits;
}

double square_root(double value) { return std::sqrt(value); }

}  // namespace

RoutineList number_routines() {
  using enum Effect;
  return {
      routine<same_bits<std::int32_t>>("java/lang/Float", "floatToRawIntBits", "(F)I", reads),
      routine<same_bits<std::int32_t>>("java/lang/Float", "intBitsToFloat", "(I)F", reads),
      routine<same_bits<std::int64_t>>("java/lang/Double", "doubleToRawLongBits", "(D)J", reads),
      routine<same_bits<std::int64_t>>("java/lang/Double", "longBitsToDouble", "(J)D", reads),
      routine<square_root>("java/lang/StrictMath", "sqrt", "(D)D", reads),
  };
}

}  // namespace insula::vm::jit
