#include "runtime/strings.h"

#include <algorithm>

#include "runtime/allocation.h"
#include "runtime/vm.h"
#include "support/modified_utf8.h"

namespace insula::vm {
namespace {

Handle string_around(Thread& self, Handle bytes, bool is_utf16) {
  const Known& known = self.vm.known;
  const Handle string = new_instance(self, *known.string);
  string.set(known.string_value, bytes);
  string.set(known.string_is_utf16, is_utf16);
  return string;
}

std::string_view as_text(ByteSpan bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }
ByteSpan as_bytes(std::string_view text) { return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()}; }

// Such text reads the same in Latin-1 and in modified UTF-8.
bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return static_cast<signed char>(c) > 0; });
}

}  // namespace

Handle new_string(Thread& self, std::string_view text) {
  if (!is_plain_ascii(text)) return new_string(self, decode_modified_utf8(text));
  return string_around(self, new_byte_array(self, as_bytes(text)), false);
}

// String.equals relies on a string being in Latin-1 whenever it can be.
Handle new_string(Thread& self, std::u16string_view units) {
  if (std::ranges::any_of(units, [](char16_t unit) { return unit > 0xff; })) {
    return string_around(
        self, new_byte_array(self, {reinterpret_cast<const std::uint8_t*>(units.data()), 2 * units.size()}), true);
  }
  const Handle bytes = new_primitive_array(self, Kind::byte, static_cast<std::int32_t>(units.size()));
  std::ranges::copy(units, bytes.elements<std::uint8_t>().begin());
  return string_around(self, bytes, false);
}

StringBytes bytes_of(Thread& self, Object* string) {
  const Known& known = self.vm.known;
  return {decode(string->at<Ref>(known.string_value.offset))->elements<std::uint8_t>(),
          string->at<bool>(known.string_is_utf16.offset)};
}

std::u16string units_of(Thread& self, Handle string) {
  const StringBytes content = bytes_of(self, string.raw());
  if (content.is_utf16) return {reinterpret_cast<const char16_t*>(content.bytes.data()), content.length()};
  return {content.bytes.begin(), content.bytes.end()};
}

std::string text_of(Thread& self, Handle string) {
  const StringBytes content = bytes_of(self, string.raw());
  if (!content.is_utf16 && is_plain_ascii(as_text(content.bytes))) return std::string{as_text(content.bytes)};
  return encode_modified_utf8(units_of(self, string));
}

Handle intern(Thread& self, Handle string) {
  return self.handle(self.vm.strings.intern(self, bytes_of(self, string.raw()), string.raw()));
}

// Most texts are interned already, by another class or another app, and then nothing is allocated.
Handle intern(Thread& self, std::string_view text) {
  if (is_plain_ascii(text)) {
    if (Object* known = self.vm.strings.intern(self, {as_bytes(text), false}, nullptr)) return self.handle(known);
  }
  return intern(self, new_string(self, text));
}

Object* StringTable::intern(Thread& self, StringBytes content, Object* string) {
  const std::uint32_t hash = std::hash<std::string_view>{}(as_text(content.bytes));
  const auto has_content = [&](Ref candidate) {
    const StringBytes known = bytes_of(self, decode(candidate));
    return known.is_utf16 == content.is_utf16 && as_text(known.bytes) == as_text(content.bytes);
  };
  const std::lock_guard lock{mutex_};
  for (const HashIndex<Ref>* table : {&old_, &young_}) {
    if (const Ref known = table->find(hash, has_content); known != Ref::null) return decode(keep_alive(known));
  }
  if (string != nullptr) young_.insert(hash, encode(string));
  return string;
}

void StringTable::visit_weak(WeakVisitor visitor, Scope scope) {
  if (scope == Scope::full) old_.retain([&](std::uint32_t, Ref& string) { return visitor(string) != Fate::dead; });
  // Entries that arrive in the order of their hashes would crowd one end of a table that grows meanwhile.
  old_.reserve(old_.size() + young_.size());
  young_.retain([&](std::uint32_t hash, Ref& string) {
    const Fate fate = visitor(string);
    if (fate == Fate::old) old_.insert(hash, string);
    return fate != Fate::dead && fate != Fate::old;
  });
}

}  // namespace insula::vm
