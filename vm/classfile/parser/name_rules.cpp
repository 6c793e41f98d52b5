#include "classfile/parser/name_rules.h"

#include <array>
#include <cstring>

namespace insula::vm {
namespace {

enum CharacterClass : std::uint8_t {
  punctuation = 1,  // in no name
  package_separator = 2,
  angle_bracket = 4,
  outside_identifiers = 8,
  primitive_letter = 16,
};

constexpr std::array<std::uint8_t, 256> character_classes = [] {
  std::array<std::uint8_t, 256> classes{};
  for (int c = 0; c < 0x80; ++c) {
    const bool alphanumeric = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    if (!alphanumeric && c != '_' && c != '$' && c != '/') classes[c] = outside_identifiers;
  }
  const auto mark = [&](std::string_view characters, CharacterClass as) {
    for (const unsigned char c : characters) classes[c] |= as;
  };
  mark(".;[", punctuation);
  mark("/", package_separator);
  mark("<>", angle_bracket);
  mark("ZCFDBSIJ", primitive_letter);
  return classes;
}();

unsigned class_of_character(unsigned char c) { return character_classes[c]; }

bool is_name_without(std::string_view text, unsigned banned) {
  unsigned present = 0;
  for (const char c : text) present |= class_of_character(c);
  return !text.empty() && (present & banned) == 0;
}

bool is_identifier(std::string_view text, unsigned also_banned) {
  return is_name_without(text, outside_identifiers | also_banned) && (text[0] < '0' || text[0] > '9');
}

// Whether each of eight bytes lies in 1 to 127.
bool is_plain_ascii(const char* bytes) {
  std::uint64_t word;
  std::memcpy(&word, bytes, sizeof word);
  return ((word | (word - 0x0101010101010101)) & 0x8080808080808080) == 0;
}

}  // namespace

bool NameRules::is_modified_utf8(std::string_view text) const {
  std::size_t at = 0;
  while (at + 8 <= text.size() && is_plain_ascii(text.data() + at)) at += 8;
  if (at > 0 && at + 8 > text.size() && is_plain_ascii(text.data() + text.size() - 8)) return true;

  while (at < text.size()) {
    const unsigned char lead = text[at++];
    if (lead >= 1 && lead < 0x80) continue;
    if (lead < 0xc0 || lead >= 0xf0) return false;
    const bool three_bytes = lead >= 0xe0;
    unsigned unit = lead & 0x1f;
    for (int more = three_bytes ? 2 : 1; more > 0; --more) {
      if (at == text.size() || (text[at] & 0xc0) != 0x80) return false;
      unit = unit << 6 | (text[at++] & 0x3f);
    }
    const bool shortest = three_bytes ? unit >= 0x800 : unit >= 0x80 || unit == 0;
    if (!shortest && version_ >= class_version::java_4) return false;
  }
  return true;
}

bool NameRules::is_class_name(std::string_view text) const {
  unsigned present = 0;
  unsigned doubled = 0;
  unsigned previous = 0;
  for (const char c : text) {
    const unsigned current = class_of_character(c);
    present |= current;
    doubled |= current & previous;
    previous = current;
  }
  if (text.empty() || (present & punctuation) != 0 || (doubled & package_separator) != 0) return false;
  return wants_identifiers() ? is_identifier(text, 0) : text.front() != '/' && text.back() != '/';
}

bool NameRules::is_class_constant(std::string_view text) const {
  return text.starts_with('[') ? is_field_descriptor(text) : is_class_name(text);
}

bool NameRules::is_field_name(std::string_view text) const {
  return wants_identifiers() ? is_identifier(text, package_separator)
                             : is_name_without(text, punctuation | package_separator);
}

bool NameRules::is_method_name(std::string_view text) const {
  if (text.starts_with('<')) return text == "<init>" || text == "<clinit>";
  return wants_identifiers() ? is_identifier(text, package_separator)
                             : is_name_without(text, punctuation | package_separator | angle_bracket);
}

std::size_t NameRules::type_length(std::string_view text) const {
  const std::size_t element = text.find_first_not_of('[');
  if (element > max_array_dimensions) return 0;
  if ((class_of_character(text[element]) & primitive_letter) != 0) return element + 1;
  if (text[element] != 'L') return 0;
  const std::size_t end = text.find(';', element);
  return end != std::string_view::npos && is_class_name(text.substr(element + 1, end - element - 1)) ? end + 1 : 0;
}

bool NameRules::is_field_descriptor(std::string_view text) const {
  return !text.empty() && type_length(text) == text.size();
}

bool NameRules::is_method_descriptor(std::string_view text) const {
  if (!text.starts_with('(')) return false;
  text.remove_prefix(1);
  while (const std::size_t length = type_length(text)) text.remove_prefix(length);
  return text.starts_with(')') && (text == ")V" || is_field_descriptor(text.substr(1)));
}

}  // namespace insula::vm
