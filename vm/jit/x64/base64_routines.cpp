// Base 64 (RFC 4648) on AVX2: 24 bytes and 32 characters at a time, each group of three or four in an int of its own.
#include <algorithm>

#include "jit/routines/binding.h"
#include "jit/x64/blocks.h"

namespace insula::vm::jit {
namespace {

using Sextets [[gnu::vector_size(32)]] = std::int8_t;
using Groups [[gnu::vector_size(32)]] = std::uint32_t;

constexpr std::size_t plain_stride = 24;
constexpr std::size_t coded_stride = sizeof(Sextets);

// The two alphabets differ in their last two characters.
struct Alphabet {
  explicit Alphabet(bool is_for_urls) : for_62(is_for_urls ? '-' : '+'), for_63(is_for_urls ? '_' : '/') {}

  std::int8_t for_62;
  std::int8_t for_63;
};

[[gnu::target("avx2")]] void encode_stride(const std::uint8_t* from, std::uint8_t* to, Alphabet alphabet) {
  // Each half has twelve bytes; the second's start at its byte 4, so that nothing is read past the stride.
  const __m256i bytes = _mm256_set_m128i(load_block(from + 8), load_block(from));
  const auto groups =
      Groups(_mm256_shuffle_epi8(bytes, _mm256_setr_epi8(2, 1, 0, -1, 5, 4, 3, -1, 8, 7, 6, -1, 11, 10, 9, -1,  //
                                                         6, 5, 4, -1, 9, 8, 7, -1, 12, 11, 10, -1, 15, 14, 13, -1)));
  const auto sextets =
      Sextets(groups >> 18 | (groups >> 4 & 0x3f00) | (groups << 10 & 0x3f'0000) | (groups << 24 & 0x3f00'0000));
  Sextets text = sextets + (sextets < 26   ? Sextets{} + 'A'
                            : sextets < 52 ? Sextets{} + ('a' - 26)
                                           : Sextets{} + ('0' - 52));
  text = sextets == 62 ? Sextets{} + alphabet.for_62 : sextets == 63 ? Sextets{} + alphabet.for_63 : text;
  std::memcpy(to, &text, sizeof text);
}

// Gives how many characters come before the first that is not of the alphabet, and writes their whole groups.
[[gnu::target("avx2")]] std::size_t decode_stride(const std::uint8_t* from, std::uint8_t* to, Alphabet alphabet) {
  Sextets text;
  std::memcpy(&text, from, sizeof text);
  Sextets sextets = text == alphabet.for_62 ? Sextets{} + 62 : text == alphabet.for_63 ? Sextets{} + 63 : Sextets{} - 1;
  sextets = ((text >= 'A') & (text <= 'Z')) ? text - 'A' : sextets;
  sextets = ((text >= 'a') & (text <= 'z')) ? text - ('a' - 26) : sextets;
  sextets = ((text >= '0') & (text <= '9')) ? text + (52 - '0') : sextets;
  const std::size_t valid = std::countr_zero(static_cast<std::uint32_t>(_mm256_movemask_epi8(__m256i(sextets))));

  const auto four = Groups(sextets);
  const Groups groups = (four & 0x3f) << 18 | (four & 0x3f00) << 4 | (four >> 10 & 0xfc0) | four >> 24;
  const __m256i halves = _mm256_shuffle_epi8(
      __m256i(groups), _mm256_broadcastsi128_si256(_mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 0, 0, 0, 0)));
  const __m256i bytes = _mm256_permutevar8x32_epi32(halves, _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0));
  valid == coded_stride ? std::memcpy(to, &bytes, plain_stride) : std::memcpy(to, &bytes, valid / 4 * 3);
  return valid;
}

// The bytes are whole groups.
[[gnu::target("avx2"), gnu::flatten]] Done encode_base64(ByteArray from, std::int32_t begin, std::int32_t end,
                                                         ByteArray to, std::int32_t to_index, bool is_for_urls) {
  const std::int64_t size = std::int64_t{end} - begin;
  const auto source = from.slice(begin, size);
  const auto target = to.slice(to_index, size / 3 * 4);
  if (!source || !target || size % 3 != 0 || from.object == to.object) return {};
  const Alphabet alphabet{is_for_urls};
  std::size_t at = 0;
  for (; at + plain_stride <= source->size(); at += plain_stride)
    encode_stride(&(*source)[at], &(*target)[at / 3 * 4], alphabet);
  std::array<std::uint8_t, coded_stride> rest{};
  std::ranges::copy(source->subspan(at), rest.begin());
  encode_stride(rest.data(), rest.data(), alphabet);
  std::copy_n(rest.begin(), target->size() - at / 3 * 4, target->data() + at / 3 * 4);
  return done;
}

// May stop after any group, as the caller goes on by characters. Gives the bytes written.
[[gnu::target("avx2"), gnu::flatten]] std::optional<std::int32_t> decode_base64(ByteArray from, std::int32_t begin,
                                                                                std::int32_t end, ByteArray to,
                                                                                std::int32_t to_index,
                                                                                bool is_for_urls) {
  const auto source = from.slice(begin, std::int64_t{end} - begin);
  if (!source || !to.slice(to_index, 0)) return {};
  const std::span<std::uint8_t> target = to.all().subspan(to_index);
  const std::size_t size = std::min(source->size() / 4, target.size() / 3) * 4;
  const Alphabet alphabet{is_for_urls};
  std::size_t at = 0;
  for (; at + coded_stride <= size; at += coded_stride) {
    const std::size_t valid = decode_stride(&(*source)[at], &target[at / 4 * 3], alphabet);
    if (valid < coded_stride) return static_cast<std::int32_t>((at + valid) / 4 * 3);
  }
  std::array<std::uint8_t, coded_stride> rest{};
  std::copy_n(source->data() + at, size - at, rest.begin());
  return static_cast<std::int32_t>((at + decode_stride(rest.data(), target.data() + at / 4 * 3, alphabet)) / 4 * 3);
}

}  // namespace

const Routine* base64_routine(std::string_view name) {
  static const Routine encoder = routine<encode_base64>({}, {}, {}, Effect::writes).routine;
  static const Routine decoder = routine<decode_base64>({}, {}, {}, Effect::writes).routine;
  if (__builtin_cpu_supports("avx2") == 0) return nullptr;
  return name == "encodeBlock" ? &encoder : &decoder;
}

}  // namespace insula::vm::jit
