// String.indexOf on AVX2. A block is compared with the first character of what is wanted, and the block that lies as
// far ahead with its last, so that few places have to be compared in full.
#include <immintrin.h>

#include <algorithm>
#include <bit>

#include "jit/routines/binding.h"

namespace insula::vm::jit {
namespace {

// A bit for each byte of the block, set if its character is `wanted`.
template <class Char>
[[gnu::target("avx2")]] std::uint32_t matches_in_block(const Char* block, Char wanted) {
  const __m256i characters = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(block));
  return _mm256_movemask_epi8(sizeof(Char) == 1
                                  ? _mm256_cmpeq_epi8(characters, _mm256_set1_epi8(static_cast<char>(wanted)))
                                  : _mm256_cmpeq_epi16(characters, _mm256_set1_epi16(static_cast<short>(wanted))));
}

// A search can take the product of the two lengths. Past so many characters compared in vain it is left to the JDK's
// own loop, which has safepoints.
constexpr std::size_t most_wasted = 4 * MiB;

// `part` is not empty.
template <class Char, class PartChar>
[[gnu::target("avx2")]] std::optional<std::int32_t> search_blocks(std::span<Char> text, std::span<PartChar> part,
                                                                  std::size_t at) {
  std::size_t wasted = 0;
  const auto is_at = [&](std::size_t place) {
    const std::size_t agreeing = std::mismatch(part.begin(), part.end(), &text[place]).first - part.begin();
    wasted += agreeing;
    return agreeing == part.size();
  };
  constexpr std::size_t block = sizeof(__m256i) / sizeof(Char);
  constexpr std::uint32_t first_bytes = sizeof(Char) == 1 ? ~0U : 0x5555'5555;
  const std::size_t last = part.size() - 1;
  for (; at + last + block <= text.size(); at += block) {
    if (wasted > most_wasted) return {};
    std::uint32_t candidates =
        first_bytes & matches_in_block<Char>(&text[at], part[0]) & matches_in_block<Char>(&text[at + last], part[last]);
    for (; candidates != 0; candidates &= candidates - 1) {
      const std::size_t place = at + std::countr_zero(candidates) / sizeof(Char);
      if (is_at(place)) return static_cast<std::int32_t>(place);
    }
  }
  for (; at + last < text.size(); ++at) {
    if (text[at] == part[0] && text[at + last] == part[last] && is_at(at)) return static_cast<std::int32_t>(at);
  }
  return -1;
}

template <class Char, class PartChar>
std::optional<std::int32_t> search_string(Array<Char, std::uint8_t> text, std::int32_t text_size,
                                          Array<PartChar, std::uint8_t> part, std::int32_t part_size,
                                          std::int32_t begin) {
  const auto whole = text.slice(0, text_size);
  const auto wanted = part.slice(0, part_size);
  if (!whole || !wanted || wanted->empty() || begin < 0) return {};
  return search_blocks(*whole, *wanted, begin);
}

std::optional<std::int32_t> search_char(Array<char16_t, std::uint8_t> text, std::int32_t wanted, std::int32_t begin,
                                        std::int32_t end) {
  const auto whole = text.slice(0, end);
  if (!whole || begin < 0) return {};
  char16_t unit = wanted;
  return unit == wanted ? search_blocks(*whole, std::span{&unit, 1}, begin) : -1;
}

}  // namespace

RoutineList search_routines() {
  using enum Effect;
  using std::uint8_t;
  constexpr std::string_view utf16 = "java/lang/StringUTF16";
  constexpr std::string_view type = "([BI[BII)I";
  if (__builtin_cpu_supports("avx2") == 0) return {};
  return {
      routine<search_string<uint8_t, uint8_t>>("java/lang/StringLatin1", "indexOf", type, reads),
      routine<search_string<char16_t, char16_t>>(utf16, "indexOfUnsafe", type, reads),
      routine<search_string<char16_t, uint8_t>>(utf16, "indexOfLatin1Unsafe", type, reads),
      routine<search_char>(utf16, "indexOfCharUnsafe", "([BIII)I", reads),
  };
}

}  // namespace insula::vm::jit
