// The 16 bytes that the instructions for checksums and ciphers work on.
#pragma once

#include <immintrin.h>

#include <cstddef>

namespace insula::vm::jit {

inline constexpr std::size_t block_bytes = sizeof(__m128i);

inline __m128i load_block(const void* from) { return _mm_loadu_si128(static_cast<const __m128i*>(from)); }
inline void store_block(void* to, __m128i block) { _mm_storeu_si128(static_cast<__m128i*>(to), block); }

}  // namespace insula::vm::jit
