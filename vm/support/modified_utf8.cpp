#include "support/modified_utf8.h"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace insula::vm {

std::u16string decode_modified_utf8(std::string_view bytes) {
  const auto is_continuation = [](char byte) { return (byte & 0xc0) == 0x80; };
  std::u16string units;
  units.reserve(bytes.size());
  while (!bytes.empty()) {
    const auto lead = static_cast<std::uint8_t>(bytes.front());
    std::size_t length = std::countl_one(lead);
    char32_t point = lead;
    if (length >= 2 && length <= 4 && length <= bytes.size() &&
        std::ranges::all_of(bytes.substr(1, length - 1), is_continuation)) {
      point &= 0x7f >> length;
      for (const char byte : bytes.substr(1, length - 1)) point = point << 6 | (byte & 0x3f);
    } else {
      length = 1;
    }
    if (point > 0xffff) {
      units += static_cast<char16_t>(0xd800 + ((point - 0x10000) >> 10));
      point = 0xdc00 + (point & 0x3ff);
    }
    units += static_cast<char16_t>(point);
    bytes.remove_prefix(length);
  }
  return units;
}

std::string encode_modified_utf8(std::u16string_view units) {
  std::string bytes;
  bytes.reserve(units.size());
  for (const char16_t unit : units) {
    if (unit != 0 && unit < 0x80) {
      bytes += static_cast<char>(unit);
      continue;
    }
    if (unit < 0x800) {
      bytes += static_cast<char>(0xc0 | unit >> 6);
    } else {
      bytes += static_cast<char>(0xe0 | unit >> 12);
      bytes += static_cast<char>(0x80 | (unit >> 6 & 0x3f));
    }
    bytes += static_cast<char>(0x80 | (unit & 0x3f));
  }
  return bytes;
}

}  // namespace insula::vm
