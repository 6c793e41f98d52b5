// Checksums and ciphers on the instructions that x86-64 has for them.
#include <immintrin.h>

#include "jit/routines/binding.h"
#include "jit/routines/scanning.h"
#include "runtime/fields.h"

namespace insula::vm::jit {
namespace {

using ByteArray = Array<std::uint8_t>;
__extension__ using Unsigned128 = unsigned __int128;

constexpr std::size_t block_bytes = sizeof(__m128i);

__m128i load_block(const void* from) { return _mm_loadu_si128(static_cast<const __m128i*>(from)); }

// --- CRC-32 and CRC-32C ---

std::uint32_t crc32_by_byte(std::uint32_t crc, ByteSpan bytes) {
  static constexpr auto table = [] {
    std::array<std::uint32_t, 256> remainders{};
    for (std::uint32_t value = 0; value < remainders.size(); ++value) {
      std::uint32_t& bits = remainders[value] = value;
      for (int step = 0; step < 8; ++step) bits = bits >> 1 ^ (bits % 2 != 0 ? 0xedb8'8320 : 0);
    }
    return remainders;
  }();
  for (const std::uint8_t one : bytes) crc = crc >> 8 ^ table[(crc ^ one) & 0xff];
  return crc;
}

// Multiplying a block's halves by the right powers of x, modulo the polynomial, moves it onto a later block.
[[gnu::target("pclmul")]] __m128i fold_block(__m128i block, __m128i powers, __m128i onto) {
  return _mm_clmulepi64_si128(block, powers, 0x00) ^ _mm_clmulepi64_si128(block, powers, 0x11) ^ onto;
}

[[gnu::target("pclmul")]] std::uint32_t crc32_by_folding(std::uint32_t crc, ByteSpan bytes) {
  if (bytes.size() < 2 * block_bytes) return crc32_by_byte(crc, bytes);
  const __m128i over_one = _mm_set_epi64x(0x0'ccaa'009e, 0x1'7519'97d0);
  const __m128i over_four = _mm_set_epi64x(0x1'c6e4'1596, 0x1'5444'2bd4);
  const std::uint8_t* at = bytes.data();
  const auto next = [&] { return load_block(std::exchange(at, at + block_bytes)); };
  const auto blocks_left = [&] { return (bytes.data() + bytes.size() - at) / block_bytes; };

  __m128i sum = next() ^ _mm_cvtsi32_si128(static_cast<int>(crc));
  if (blocks_left() >= 7) {
    __m128i lanes[] = {sum, next(), next(), next()};
    while (blocks_left() >= 4) {
#pragma GCC unroll 4
      for (__m128i& lane : lanes) lane = fold_block(lane, over_four, next());
    }
    sum = lanes[0];
    for (const int lane : {1, 2, 3}) sum = fold_block(sum, over_one, lanes[lane]);
  }
  while (blocks_left() >= 1) sum = fold_block(sum, over_one, next());
  crc = crc32_by_byte(0, std::bit_cast<std::array<std::uint8_t, block_bytes>>(sum));
  return crc32_by_byte(crc, bytes.subspan(at - bytes.data()));
}

std::uint32_t update_crc32(std::uint32_t crc, std::uint8_t one) { return ~crc32_by_byte(~crc, {&one, 1}); }

std::optional<std::uint32_t> update_crc32_array(std::uint32_t crc, ByteArray array, std::int32_t begin,
                                                std::int32_t count) {
  const auto bytes = array.slice(begin, count);
  return bytes ? std::optional{~crc32_by_folding(~crc, *bytes)} : std::nullopt;
}

[[gnu::target("sse4.2")]] std::optional<std::uint32_t> update_crc32c(std::uint32_t crc, ByteArray array,
                                                                     std::int32_t begin, std::int32_t end) {
  const auto bytes = array.slice(begin, std::int64_t{end} - begin);
  if (!bytes) return {};
  std::size_t at = 0;
  for (; at + 8 <= bytes->size(); at += 8) crc = _mm_crc32_u64(crc, load_unaligned<std::uint64_t>(&(*bytes)[at]));
  for (; at < bytes->size(); ++at) crc = _mm_crc32_u8(crc, (*bytes)[at]);
  return crc;
}

// --- AES and GCM ---

// The round keys are big-endian ints. For decryption the last comes first.
template <bool decrypts>
[[gnu::target("aes,ssse3")]] Done crypt_aes_block(Object* cipher, ByteArray from, std::int32_t from_index, ByteArray to,
                                                  std::int32_t to_index) {
  static const std::uint32_t keys_offset = jdk_field(cipher->klass(), "K").offset;
  const Array<std::uint8_t, std::uint32_t> keys{decode(cipher->at<Ref>(keys_offset))};
  const auto source = from.slice(from_index, block_bytes);
  const auto target = to.slice(to_index, block_bytes);
  if (!source || !target || keys.object == nullptr) return {};

  const __m128i swap_words = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
  const std::span<const std::uint8_t> schedule = keys.all();
  const std::uint8_t* key = schedule.data() + (decrypts ? block_bytes : 0);
  const std::uint8_t* last = decrypts ? schedule.data() : &schedule[schedule.size() - block_bytes];
  __m128i block = load_block(source->data()) ^ _mm_shuffle_epi8(load_block(key), swap_words);
  for (std::size_t rounds = schedule.size() / block_bytes - 2; rounds > 0; --rounds) {
    const __m128i round_key = _mm_shuffle_epi8(load_block(key += block_bytes), swap_words);
    block = decrypts ? _mm_aesdec_si128(block, round_key) : _mm_aesenc_si128(block, round_key);
  }
  const __m128i last_key = _mm_shuffle_epi8(load_block(last), swap_words);
  block = decrypts ? _mm_aesdeclast_si128(block, last_key) : _mm_aesenclast_si128(block, last_key);
  std::memcpy(target->data(), &block, sizeof block);
  return done;
}

// In GF(2^128) modulo x^128 + x^7 + x^2 + x + 1, with GCM's order of bits: the highest is x^0.
[[gnu::target("pclmul")]] Unsigned128 multiply_in_field(Unsigned128 left, Unsigned128 right) {
  const auto a = std::bit_cast<__m128i>(left);
  const auto b = std::bit_cast<__m128i>(right);
  const auto middle = std::bit_cast<Unsigned128>(_mm_clmulepi64_si128(a, b, 0x01) ^ _mm_clmulepi64_si128(a, b, 0x10));
  Unsigned128 low = std::bit_cast<Unsigned128>(_mm_clmulepi64_si128(a, b, 0x00)) ^ middle << 64;
  const Unsigned128 high = std::bit_cast<Unsigned128>(_mm_clmulepi64_si128(a, b, 0x11)) ^ middle >> 64;
  const Unsigned128 kept = high << 1 | low >> 127;
  low <<= 1;
  low ^= low << 127 ^ low << 126 ^ low << 121;
  return kept ^ low ^ low >> 1 ^ low >> 2 ^ low >> 7;
}

Done hash_gcm_blocks(ByteArray message, std::int32_t begin, std::int32_t blocks, Array<std::uint64_t> state_array,
                     Array<std::uint64_t> key_array) {
  const auto bytes = message.slice(begin, std::int64_t{blocks} * std::int64_t{block_bytes});
  const auto state = state_array.slice(0, 2);
  const auto key = key_array.slice(0, 2);
  if (!bytes || !state || !key) return {};
  const auto join = [](std::uint64_t high, std::uint64_t low) { return Unsigned128{high} << 64 | low; };
  const auto word = [&](std::size_t at) { return __builtin_bswap64(load_unaligned<std::uint64_t>(&(*bytes)[at])); };
  Unsigned128 sum = join((*state)[0], (*state)[1]);
  for (std::size_t at = 0; at < bytes->size(); at += block_bytes) {
    sum = multiply_in_field(sum ^ join(word(at), word(at + 8)), join((*key)[0], (*key)[1]));
  }
  (*state)[0] = static_cast<std::uint64_t>(sum >> 64);
  (*state)[1] = static_cast<std::uint64_t>(sum);
  return done;
}

}  // namespace

RoutineList processor_routines() {
  using enum Effect;
  RoutineList list{routine<update_crc32>("java/util/zip/CRC32", "update", "(II)I", reads)};
  if (__builtin_cpu_supports("pclmul") != 0) {
    list.push_back(routine<update_crc32_array>("java/util/zip/CRC32", "updateBytes0", "(I[BII)I", reads));
    list.push_back(routine<hash_gcm_blocks>("com/sun/crypto/provider/GHASH", "processBlocks", "([BII[J[J)V", writes));
  }
  if (__builtin_cpu_supports("sse4.2") != 0) {
    list.push_back(routine<update_crc32c>("java/util/zip/CRC32C", "updateBytes", "(I[BII)I", reads));
  }
  if (__builtin_cpu_supports("aes") != 0) {
    constexpr std::string_view cipher = "com/sun/crypto/provider/AESCrypt";
    list.push_back(routine<crypt_aes_block<false>>(cipher, "implEncryptBlock", "([BI[BI)V", writes));
    list.push_back(routine<crypt_aes_block<true>>(cipher, "implDecryptBlock", "([BI[BI)V", writes));
  }
  return list;
}

}  // namespace insula::vm::jit
