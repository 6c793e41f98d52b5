// The steps of modPow, and so of RSA. Their callers have checked the lengths and made the product's array.
#include "jdk/native_method.h"
#include "jit/routines/big_numbers.h"

namespace insula::vm {
namespace big_integer_natives {

Object* multiply(Thread& /*self*/, Object* left, Object* right, Object* modulus, std::int32_t length,
                 std::int64_t inverse, Object* product) noexcept {
  const auto words = [&](Object* array) { return array->elements<std::uint32_t>().first(length); };
  jit::multiply_montgomery(words(left), words(right), words(modulus), inverse, words(product));
  return product;
}

Object* square(Thread& self, Object* number, Object* modulus, std::int32_t length, std::int64_t inverse,
               Object* product) noexcept {
  return multiply(self, number, number, modulus, length, inverse, product);
}

constexpr NativeMethod table[] = {
    native<multiply>("implMontgomeryMultiply", "([I[I[IIJ[I)[I"),
    native<square>("implMontgomerySquare", "([I[IIJ[I)[I"),
};

}  // namespace big_integer_natives

extern const NativeClass java_math_BigInteger{"java/math/BigInteger", big_integer_natives::table};

}  // namespace insula::vm
