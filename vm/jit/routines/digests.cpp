// One block of a message digest. OpenSSL chooses the instructions for the processor; its newer interface has no way to
// continue from a given state.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/md5.h>
#include <openssl/sha.h>

#include "jit/routines/binding.h"
#include "runtime/fields.h"

namespace insula::vm::jit {
namespace {

// The context begins with the same words as the Java object's `state`.
template <class Context, void (*transform)(Context*, const unsigned char*), int block_size, class Word, int words>
Done digest_block(Object* digest, Array<std::uint8_t> message, std::int32_t begin) {
  static const std::uint32_t state_offset = jdk_field(digest->klass(), "state").offset;
  const auto state = Array<Word>{decode(digest->at<Ref>(state_offset))}.slice(0, words);
  const auto block = message.slice(begin, block_size);
  if (!state || !block) return {};
  Context context;
  std::memcpy(&context, state->data(), state->size_bytes());
  transform(&context, block->data());
  std::memcpy(state->data(), &context, state->size_bytes());
  return done;
}

}  // namespace

RoutineList digest_routines() {
  constexpr std::string_view name = "implCompress0";
  constexpr std::string_view type = "([BI)V";
  using enum Effect;
  return {
      routine<digest_block<MD5_CTX, MD5_Transform, 64, std::uint32_t, 4>>("sun/security/provider/MD5", name, type,
                                                                          writes),
      routine<digest_block<SHA_CTX, SHA1_Transform, 64, std::uint32_t, 5>>("sun/security/provider/SHA", name, type,
                                                                           writes),
      routine<digest_block<SHA256_CTX, SHA256_Transform, 64, std::uint32_t, 8>>("sun/security/provider/SHA2", name,
                                                                                type, writes),
      routine<digest_block<SHA512_CTX, SHA512_Transform, 128, std::uint64_t, 8>>("sun/security/provider/SHA5", name,
                                                                                 type, writes),
  };
}

}  // namespace insula::vm::jit
