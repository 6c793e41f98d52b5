// BigInteger's inner loops, on 64 bits at a time where its bytecode takes 32.
#pragma once

#include <cstdint>
#include <span>

namespace insula::vm::jit {

// As BigInteger keeps it: the most significant word first.
using Magnitude = std::span<std::uint32_t>;

// Fills as many words of `product` as the factors have together.
void multiply_magnitudes(Magnitude left, Magnitude right, Magnitude product);

// left * right / 2^bits modulo `modulus`, for an even number of words in each of the four; they may overlap.
// `inverse` times the modulus is -1 modulo 2^64.
void multiply_montgomery(Magnitude left, Magnitude right, Magnitude modulus, std::uint64_t inverse, Magnitude product);

}  // namespace insula::vm::jit
