// A String's byte[] holds Latin-1 or UTF-16. Routines that take a whole one never get null, as only String calls them.
#include <algorithm>

#include "jit/routines/binding.h"
#include "jit/routines/scanning.h"

namespace insula::vm::jit {
namespace {

using Latin1 = Array<std::uint8_t>;
using Utf16 = Array<char16_t, std::uint8_t>;
using Chars = Array<char16_t>;

using NarrowBlock [[gnu::vector_size(16)]] = std::uint8_t;
using WideBlock [[gnu::vector_size(32)]] = std::uint16_t;
using NarrowHalfBlock [[gnu::vector_size(8)]] = std::uint8_t;
using WideHalfBlock [[gnu::vector_size(16)]] = std::uint16_t;

// Elements start at a word and an object ends at one, so whole words can be read.
std::uint64_t differing_bits(Object* left, Object* right, std::size_t at) {
  return left->at<std::uint64_t>(Object::elements_offset + at) ^ right->at<std::uint64_t>(Object::elements_offset + at);
}

// The first of `size` bytes that differs; or `size` or more, if none does.
std::size_t first_differing_byte(Object* left, Object* right, std::size_t size) {
  for (std::size_t at = 0; at < size; at += 8) {
    if (const std::uint64_t bits = differing_bits(left, right, at)) return at + std::countr_zero(bits) / 8;
  }
  return size;
}

bool equal_strings(Latin1 left, Latin1 right) {
  const std::size_t size = left.all().size();
  if (right.all().size() != size) return false;
  if (size > 64) return std::memcmp(left.all().data(), right.all().data(), size) == 0;
  return first_differing_byte(left.object, right.object, size) >= size;
}

template <class Text>
std::int32_t compare_strings(Text left, Text right) {
  const auto first = left.all();
  const auto second = right.all();
  const std::size_t shared = std::min(first.size(), second.size());
  const std::size_t at = first_differing_byte(left.object, right.object, shared * sizeof first[0]) / sizeof first[0];
  return at < shared ? first[at] - second[at] : static_cast<std::int32_t>(first.size() - second.size());
}

template <class Text>
std::int32_t hash_string(Text text) {
  return polynomial_hash(0, text.all());
}

std::optional<std::int32_t> find_byte(Latin1 text, std::int32_t wanted, std::int32_t begin, std::int32_t end) {
  if (begin >= end) return -1;
  const auto range = text.slice(begin, std::int64_t{end} - begin);
  if (!range) return {};
  const auto* found = static_cast<const std::uint8_t*>(std::memchr(range->data(), wanted & 0xff, range->size()));
  return found != nullptr ? begin + static_cast<std::int32_t>(found - range->data()) : -1;
}

std::optional<bool> has_negatives(Latin1 text, std::int32_t begin, std::int32_t count) {
  if (count <= 0) return false;
  const auto range = text.slice(begin, count);
  if (!range) return {};
  constexpr std::uint64_t sign_bits = 0x8080'8080'8080'8080;
  const auto word = [&](std::size_t at) { return load_unaligned<std::uint64_t>(&(*range)[at]); };
  const std::size_t size = range->size();
  if (size < 8) return std::ranges::any_of(*range, [](std::uint8_t one) { return one >= 0x80; });
  std::size_t at = 0;
  for (; at + 32 <= size; at += 32) {
    if (((word(at) | word(at + 8) | word(at + 16) | word(at + 24)) & sign_bits) != 0) return true;
  }
  std::uint64_t rest = word(size - 8);
  for (; at + 8 <= size; at += 8) rest |= word(at);
  return (rest & sign_bits) != 0;
}

template <class Wide>
Done inflate_string(Latin1 from, std::int32_t from_index, Wide to, std::int32_t to_index, std::int32_t count) {
  const auto source = from.slice(from_index, count);
  const auto target = to.slice(to_index, count);
  if (!source || !target) return {};
  std::size_t at = 0;
  for (; at + sizeof(NarrowBlock) <= source->size(); at += sizeof(NarrowBlock)) {
    const auto wide = __builtin_convertvector(load_unaligned<NarrowBlock>(&(*source)[at]), WideBlock);
    std::memcpy(&(*target)[at], &wide, sizeof wide);
  }
  for (; at < source->size(); ++at) (*target)[at] = (*source)[at];
  return done;
}

// Copies characters until one is above `highest`, and tells how many.
template <class Wide, std::uint16_t highest>
std::optional<std::int32_t> narrow_string(Wide from, std::int32_t from_index, Latin1 to, std::int32_t to_index,
                                          std::int32_t count) {
  const auto source = from.slice(from_index, count);
  const auto target = to.slice(to_index, count);
  if (!source || !target) return {};
  constexpr std::uint64_t high_bits = (0xffff ^ highest) * 0x0001'0001'0001'0001ULL;
  std::size_t at = 0;
  for (; at + sizeof(NarrowHalfBlock) <= source->size(); at += sizeof(NarrowHalfBlock)) {
    const char16_t* block = &(*source)[at];
    if (((load_unaligned<std::uint64_t>(block) | load_unaligned<std::uint64_t>(block + 4)) & high_bits) != 0) break;
    const auto narrow = __builtin_convertvector(load_unaligned<WideHalfBlock>(block), NarrowHalfBlock);
    std::memcpy(&(*target)[at], &narrow, sizeof narrow);
  }
  for (; at < source->size() && (*source)[at] <= highest; ++at) (*target)[at] = (*source)[at];
  return static_cast<std::int32_t>(at);
}

template <class Wide>
std::optional<std::int32_t> compress_string(Wide from, std::int32_t from_index, Latin1 to, std::int32_t to_index,
                                            std::int32_t count) {
  const std::optional<std::int32_t> copied = narrow_string<Wide, 0xff>(from, from_index, to, to_index, count);
  return copied && *copied != count ? 0 : copied;
}

Done copy_chars(Utf16 from, std::int32_t begin, std::int32_t end, Chars to, std::int32_t to_index) {
  const auto source = from.slice(begin, std::int64_t{end} - begin);
  const auto target = to.slice(to_index, std::int64_t{end} - begin);
  if (!source || !target) return {};
  std::ranges::copy(*source, target->begin());
  return done;
}

}  // namespace

RoutineList string_routines() {
  using enum Effect;
  constexpr std::string_view latin1 = "java/lang/StringLatin1";
  constexpr std::string_view utf16 = "java/lang/StringUTF16";
  constexpr std::string_view coding = "java/lang/StringCoding";
  return {
      routine<equal_strings>(latin1, "equals", "([B[B)Z", reads),
      routine<equal_strings>(utf16, "equals", "([B[B)Z", reads),
      routine<compare_strings<Latin1>>(latin1, "compareTo", "([B[B)I", reads),
      routine<compare_strings<Utf16>>(utf16, "compareTo", "([B[B)I", reads),
      routine<hash_string<Latin1>>(latin1, "hashCode", "([B)I", reads),
      routine<hash_string<Utf16>>(utf16, "hashCode", "([B)I", reads),
      routine<find_byte>(latin1, "indexOfChar", "([BIII)I", reads),
      routine<inflate_string<Chars>>(latin1, "inflate", "([BI[CII)V", writes),
      routine<inflate_string<Utf16>>(latin1, "inflate", "([BI[BII)V", writes),
      routine<compress_string<Chars>>(utf16, "compress", "([CI[BII)I", writes),
      routine<compress_string<Utf16>>(utf16, "compress", "([BI[BII)I", writes),
      routine<copy_chars>(utf16, "getChars", "([BII[CI)V", writes),
      routine<has_negatives>(coding, "hasNegatives", "([BII)Z", reads),
      routine<narrow_string<Utf16, 0xff>>(coding, "implEncodeISOArray", "([BI[BII)I", writes),
      routine<narrow_string<Chars, 0x7f>>(coding, "implEncodeAsciiArray", "([CI[BII)I", writes),
      routine<narrow_string<Chars, 0xff>>("sun/nio/cs/ISO_8859_1$Encoder", "implEncodeISOArray", "([CI[BII)I", writes),
  };
}

}  // namespace insula::vm::jit
