// AES, its modes CBC and CTR (NIST SP 800-38A), and GCM's hash (SP 800-38D).
#include "jit/routines/binding.h"
#include "jit/x64/blocks.h"
#include "model/class.h"
#include "runtime/fields.h"

// Their callers check for both.
#define ON_AES_NI [[gnu::target("aes,pclmul,ssse3")]]

namespace insula::vm::jit {
namespace {

__extension__ using Number128 = unsigned __int128;
using Bytes = std::span<std::uint8_t>;

constexpr std::string_view aes_class = "com/sun/crypto/provider/AESCrypt";
// A round takes a few cycles, and two can start in each. So many blocks keep the units busy.
constexpr std::size_t batch = 8;

Object* object_at(Object* object, std::uint32_t offset) { return decode(object->at<Ref>(offset)); }

ON_AES_NI __m128i reversed_bytes(__m128i block) {
  return _mm_shuffle_epi8(block, _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
}

// --- AES ---

template <bool decrypts>
class Aes {
 public:
  static std::optional<Aes> of(Object* cipher) {
    static const std::uint32_t keys_offset = jdk_field(cipher->klass(), "K").offset;
    const Array<std::uint8_t, std::uint32_t> keys{object_at(cipher, keys_offset)};
    return keys.object != nullptr ? std::optional{Aes{keys.all()}} : std::nullopt;
  }

  // Nothing if the mode runs another cipher.
  static std::optional<Aes> under(Object* mode) {
    static const std::uint32_t cipher_offset = jdk_field(mode->klass(), "embeddedCipher").offset;
    Object* cipher = object_at(mode, cipher_offset);
    return cipher->klass().name == aes_class ? of(cipher) : std::nullopt;
  }

  // The JDK keeps the last key for decryption first.
  template <std::size_t count>
  ON_AES_NI void crypt(__m128i (&blocks)[count]) const {
    const std::size_t first = decrypts ? 1 : 0;
    const std::size_t keys = schedule_.size() / block_bytes;
    const __m128i first_key = key(first);
    const __m128i last_key = key(decrypts ? 0 : keys - 1);
#pragma GCC unroll 8
    for (__m128i& block : blocks) block ^= first_key;
    for (std::size_t round = 1; round < keys - 1; ++round) {
      const __m128i round_key = key(first + round);
#pragma GCC unroll 8
      for (__m128i& block : blocks)
        block = decrypts ? _mm_aesdec_si128(block, round_key) : _mm_aesenc_si128(block, round_key);
    }
#pragma GCC unroll 8
    for (__m128i& block : blocks)
      block = decrypts ? _mm_aesdeclast_si128(block, last_key) : _mm_aesenclast_si128(block, last_key);
  }

  ON_AES_NI __m128i crypt(__m128i block) const {
    __m128i one[] = {block};
    crypt(one);
    return one[0];
  }

 private:
  explicit Aes(Bytes schedule) : schedule_(schedule) {}

  // Four big-endian ints.
  ON_AES_NI __m128i key(std::size_t index) const {
    return _mm_shuffle_epi8(load_block(&schedule_[index * block_bytes]),
                            _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3));
  }

  Bytes schedule_;
};

template <bool decrypts>
ON_AES_NI Done crypt_aes_block(Object* cipher, ByteArray from, std::int32_t from_index, ByteArray to,
                               std::int32_t to_index) {
  const auto aes = Aes<decrypts>::of(cipher);
  const auto source = from.slice(from_index, block_bytes);
  const auto target = to.slice(to_index, block_bytes);
  if (!aes || !source || !target) return {};
  store_block(target->data(), aes->crypt(load_block(source->data())));
  return done;
}

// --- Modes ---

// Whether no byte of `source` is overwritten before it is read, or within `margin` bytes afterwards.
bool stays_ahead(Bytes source, Bytes target, std::size_t margin) {
  return target.data() + margin <= source.data() || source.data() + source.size() <= target.data();
}

template <bool decrypts>
ON_AES_NI std::optional<std::int32_t> chain_blocks(Object* mode, ByteArray from, std::int32_t from_index,
                                                   std::int32_t count, ByteArray to, std::int32_t to_index) {
  static const std::uint32_t previous_offset = jdk_field(mode->klass(), "r").offset;
  const auto aes = Aes<decrypts>::under(mode);
  const auto source = from.slice(from_index, count);
  const auto target = to.slice(to_index, count);
  const auto kept = ByteArray{object_at(mode, previous_offset)}.slice(0, block_bytes);
  if (!aes || !source || !target || !kept || count % block_bytes != 0) return {};
  if (!stays_ahead(*source, *target, decrypts ? block_bytes : 0)) return {};

  __m128i previous = load_block(kept->data());
  std::size_t at = 0;
  for (; decrypts && at + batch * block_bytes <= source->size(); at += batch * block_bytes) {
    __m128i blocks[batch];
    std::memcpy(blocks, &(*source)[at], sizeof blocks);
    aes->crypt(blocks);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < batch; ++i)
      blocks[i] ^= std::exchange(previous, load_block(&(*source)[at + i * block_bytes]));
    std::memcpy(&(*target)[at], blocks, sizeof blocks);
  }
  for (; at < source->size(); at += block_bytes) {
    const __m128i in = load_block(&(*source)[at]);
    const __m128i out = decrypts ? aes->crypt(in) ^ previous : aes->crypt(in ^ previous);
    store_block(&(*target)[at], out);
    previous = decrypts ? in : out;
  }
  store_block(kept->data(), previous);
  return count;
}

// Between calls the mode keeps its latest block of key stream, and how much of that is used.
ON_AES_NI std::optional<std::int32_t> count_blocks(Object* mode, ByteArray from, std::int32_t from_index,
                                                   std::int32_t count, ByteArray to, std::int32_t to_index) {
  static const std::uint32_t counter_offset = jdk_field(mode->klass(), "counter").offset;
  static const std::uint32_t stream_offset = jdk_field(mode->klass(), "encryptedCounter").offset;
  static const std::uint32_t used_offset = jdk_field(mode->klass(), "used").offset;
  const auto aes = Aes<false>::under(mode);
  const auto source = from.slice(from_index, count);
  const auto target = to.slice(to_index, count);
  const auto kept_counter = ByteArray{object_at(mode, counter_offset)}.slice(0, block_bytes);
  const auto stream = ByteArray{object_at(mode, stream_offset)}.slice(0, block_bytes);
  if (!aes || !source || !target || !kept_counter || !stream || !stays_ahead(*source, *target, 0)) return {};

  auto counter = std::bit_cast<Number128>(reversed_bytes(load_block(kept_counter->data())));
  std::uint32_t used = mode->at<std::uint32_t>(used_offset);
  std::size_t at = 0;
  const auto use_up_stream = [&] {
    for (; used < block_bytes && at < source->size(); ++at) (*target)[at] = (*source)[at] ^ (*stream)[used++];
  };
  use_up_stream();
  while (at + batch * block_bytes <= source->size()) {
    __m128i blocks[batch];
#pragma GCC unroll 8
    for (__m128i& block : blocks) block = reversed_bytes(std::bit_cast<__m128i>(counter++));
    aes->crypt(blocks);
#pragma GCC unroll 8
    for (const __m128i block : blocks) {
      store_block(&(*target)[at], block ^ load_block(&(*source)[at]));
      at += block_bytes;
    }
  }
  for (; at + block_bytes <= source->size(); at += block_bytes) {
    store_block(&(*target)[at],
                aes->crypt(reversed_bytes(std::bit_cast<__m128i>(counter++))) ^ load_block(&(*source)[at]));
  }
  if (at < source->size()) {
    store_block(stream->data(), aes->crypt(reversed_bytes(std::bit_cast<__m128i>(counter++))));
    used = 0;
    use_up_stream();
  }
  store_block(kept_counter->data(), reversed_bytes(std::bit_cast<__m128i>(counter)));
  mode->at<std::uint32_t>(used_offset) = used;
  return count;
}

// --- GCM's hash ---

// A sum of products in GF(2^128) modulo x^128 + x^7 + x^2 + x + 1, with GCM's order of bits: the highest is x^0.
class FieldSum {
 public:
  ON_AES_NI FieldSum& add_product(__m128i a, __m128i b) {
    low_ ^= _mm_clmulepi64_si128(a, b, 0x00);
    middle_ ^= _mm_clmulepi64_si128(a, b, 0x01) ^ _mm_clmulepi64_si128(a, b, 0x10);
    high_ ^= _mm_clmulepi64_si128(a, b, 0x11);
    return *this;
  }

  __m128i reduced() const {
    auto low = std::bit_cast<Number128>(low_ ^ _mm_unpacklo_epi64(__m128i{}, middle_));
    const Number128 kept = std::bit_cast<Number128>(high_ ^ _mm_unpackhi_epi64(middle_, __m128i{})) << 1 | low >> 127;
    low <<= 1;
    low ^= low << 127 ^ low << 126 ^ low << 121;
    const Number128 sum = kept ^ low ^ low >> 1 ^ low >> 2 ^ low >> 7;
    return _mm_set_epi64x(static_cast<std::int64_t>(sum >> 64), static_cast<std::int64_t>(sum));
  }

 private:
  __m128i low_{};
  __m128i middle_{};
  __m128i high_{};
};

// With the key's powers, a batch of blocks needs one reduction, and their products do not wait for each other.
ON_AES_NI Done hash_gcm_blocks(ByteArray message, std::int32_t begin, std::int32_t blocks,
                               Array<std::int64_t> state_array, Array<std::int64_t> key_array) {
  const auto bytes = message.slice(begin, std::int64_t{blocks} * std::int64_t{block_bytes});
  const auto state = state_array.slice(0, 2);
  const auto key_words = key_array.slice(0, 2);
  if (!bytes || !state || !key_words) return {};
  const __m128i key = _mm_set_epi64x((*key_words)[0], (*key_words)[1]);
  __m128i hash = _mm_set_epi64x((*state)[0], (*state)[1]);
  std::size_t at = 0;
  if (bytes->size() >= 2 * batch * block_bytes) {
    __m128i powers[batch] = {key};  // from the first on
    for (std::size_t i = 1; i < batch; ++i)
      powers[i] = FieldSum{}.add_product(powers[i / 2], powers[(i - 1) / 2]).reduced();
    for (; at + batch * block_bytes <= bytes->size(); at += batch * block_bytes) {
      FieldSum sum;
#pragma GCC unroll 8
      for (std::size_t i = 1; i < batch; ++i)
        sum.add_product(reversed_bytes(load_block(&(*bytes)[at + i * block_bytes])), powers[batch - 1 - i]);
      hash = sum.add_product(hash ^ reversed_bytes(load_block(&(*bytes)[at])), powers[batch - 1]).reduced();
    }
  }
  for (; at < bytes->size(); at += block_bytes)
    hash = FieldSum{}.add_product(hash ^ reversed_bytes(load_block(&(*bytes)[at])), key).reduced();
  (*state)[0] = hash[1];
  (*state)[1] = hash[0];
  return done;
}

}  // namespace

RoutineList cipher_routines() {
  using enum Effect;
  if (__builtin_cpu_supports("aes") == 0 || __builtin_cpu_supports("pclmul") == 0) return {};
  constexpr std::string_view chaining = "com/sun/crypto/provider/CipherBlockChaining";
  constexpr std::string_view of_mode = "([BII[BI)I";
  return {
      routine<crypt_aes_block<false>>(aes_class, "implEncryptBlock", "([BI[BI)V", writes),
      routine<crypt_aes_block<true>>(aes_class, "implDecryptBlock", "([BI[BI)V", writes),
      routine<chain_blocks<false>>(chaining, "implEncrypt", of_mode, writes),
      routine<chain_blocks<true>>(chaining, "implDecrypt", of_mode, writes),
      routine<count_blocks>("com/sun/crypto/provider/CounterMode", "implCrypt", of_mode, writes_fields),
      routine<hash_gcm_blocks>("com/sun/crypto/provider/GHASH", "processBlocks", "([BII[J[J)V", writes),
  };
}

}  // namespace insula::vm::jit

#undef ON_AES_NI
