// CRC-32 and CRC-32C on the instructions that x86-64 has for them.
#include "jit/routines/binding.h"
#include "jit/routines/scanning.h"
#include "jit/x64/blocks.h"

namespace insula::vm::jit {
namespace {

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

}  // namespace

RoutineList checksum_routines() {
  using enum Effect;
  RoutineList list{routine<update_crc32>("java/util/zip/CRC32", "update", "(II)I", reads)};
  if (__builtin_cpu_supports("pclmul") != 0) {
    list.push_back(routine<update_crc32_array>("java/util/zip/CRC32", "updateBytes0", "(I[BII)I", reads));
  }
  if (__builtin_cpu_supports("sse4.2") != 0) {
    list.push_back(routine<update_crc32c>("java/util/zip/CRC32C", "updateBytes", "(I[BII)I", reads));
  }
  return list;
}

}  // namespace insula::vm::jit
