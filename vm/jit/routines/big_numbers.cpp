#include "jit/routines/big_numbers.h"

#include <algorithm>
#include <array>
#include <memory>

namespace insula::vm::jit {
namespace {

using Limb = std::uint64_t;
__extension__ using DoubleLimb = unsigned __int128;
// The least significant first.
using Limbs = std::span<Limb>;

// Hands out zeroed limbs: from the stack, unless the numbers are longer than any key.
class LimbPool {
 public:
  explicit LimbPool(std::size_t count)
      : large_(count > small_.size() ? std::make_unique_for_overwrite<Limb[]>(count) : nullptr),
        next_(large_ != nullptr ? large_.get() : small_.data()) {}

  Limbs take(std::size_t count) {
    const Limbs limbs{next_, count};
    next_ = std::fill_n(next_, count, 0);
    return limbs;
  }

  Limbs copy_of(Magnitude words) {
    const Limbs limbs{next_, (words.size() + 1) / 2};
    std::size_t left = words.size();
    for (; left >= 2; left -= 2) *next_++ = Limb{words[left - 2]} << 32 | words[left - 1];
    if (left == 1) *next_++ = words[0];
    return limbs;
  }

 private:
  std::array<Limb, 400> small_;
  std::unique_ptr<Limb[]> large_;
  Limb* next_;
};

void copy_limbs(Limbs limbs, Magnitude words) {
  for (std::size_t i = 0; i < words.size(); ++i) words[words.size() - 1 - i] = limbs[i / 2] >> (i % 2 * 32);
}

// Adds factor * number to as many limbs at `sum`, and gives the carry.
Limb add_multiple(Limb* sum, Limbs number, Limb factor) {
  Limb carry = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < number.size(); ++i) {
    const DoubleLimb product = DoubleLimb{number[i]} * factor;
    Limb low = 0;
    Limb high = product >> 64;
    high += __builtin_add_overflow(static_cast<Limb>(product), sum[i], &low) ? 1 : 0;
    carry = high + (__builtin_add_overflow(low, carry, &sum[i]) ? 1 : 0);
  }
  return carry;
}

Limbs product_of(Limbs left, Limbs right, LimbPool& pool) {
  const Limbs product = pool.take(left.size() + right.size());
  for (std::size_t i = 0; i < right.size(); ++i) product[i + left.size()] = add_multiple(&product[i], left, right[i]);
  return product;
}

// Gives the borrow.
Limb subtract_limbs(Limbs from, Limbs number) {
  Limb borrow = 0;
  for (std::size_t i = 0; i < from.size(); ++i) {
    const DoubleLimb difference = DoubleLimb{from[i]} - number[i] - borrow;
    from[i] = difference;
    borrow = difference >> 127;
  }
  return borrow;
}

}  // namespace

void multiply_magnitudes(Magnitude left, Magnitude right, Magnitude product) {
  const std::size_t words = left.size() + right.size();
  LimbPool pool{words + 2};
  copy_limbs(product_of(pool.copy_of(left), pool.copy_of(right), pool), product.first(words));
}

// Adding multiples of the modulus clears the product's lower half, one limb at a time.
void multiply_montgomery(Magnitude left, Magnitude right, Magnitude modulus, std::uint64_t inverse, Magnitude product) {
  const std::size_t size = modulus.size() / 2;
  LimbPool pool{5 * size};
  const Limbs divisor = pool.copy_of(modulus);
  const Limbs sum = product_of(pool.copy_of(left), pool.copy_of(right), pool);
  Limb overflow = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const DoubleLimb top = DoubleLimb{add_multiple(&sum[i], divisor, sum[i] * inverse)} + sum[i + size] + overflow;
    sum[i + size] = top;
    overflow = top >> 64;
  }
  const Limbs result = sum.last(size);
  while (overflow != 0 ||
         !std::lexicographical_compare(result.rbegin(), result.rend(), divisor.rbegin(), divisor.rend())) {
    overflow -= subtract_limbs(result, divisor);
  }
  copy_limbs(result, product);
}

}  // namespace insula::vm::jit
