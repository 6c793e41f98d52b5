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

// Such text reads the same in Latin-1 and in modified UTF-8.
bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return static_cast<signed char>(c) > 0; });
}

}  // namespace

Handle new_string(Thread& self, std::string_view text) {
  if (!is_plain_ascii(text)) return new_string(self, decode_modified_utf8(text));
  return string_around(self, new_byte_array(self, {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()}),
                       false);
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

Handle intern(Thread& self, Handle string) { return self.handle(self.vm.strings.intern(self, string.raw())); }

Object* StringTable::intern(Thread& self, Object* string) {
  const StringBytes wanted = bytes_of(self, string);
  const std::size_t hash = std::hash<std::string_view>{}(as_text(wanted.bytes));
  const std::lock_guard lock{mutex_};
  for (const ByHash* table : {&old_, &young_}) {
    for (auto [entry, end] = table->equal_range(hash); entry != end; ++entry) {
      const StringBytes known = bytes_of(self, decode(entry->second));
      if (known.is_utf16 == wanted.is_utf16 && as_text(known.bytes) == as_text(wanted.bytes))
        return decode(keep_alive(entry->second));
    }
  }
  young_.emplace(hash, encode(string));
  return string;
}

void StringTable::visit_weak(WeakVisitor visitor, Scope scope) {
  if (scope == Scope::full) {
    for (auto entry = old_.begin(); entry != old_.end();) {
      entry = visitor(entry->second) == Fate::dead ? old_.erase(entry) : std::next(entry);
    }
  }
  for (auto next = young_.begin(); next != young_.end();) {
    const auto entry = next++;
    const Fate fate = visitor(entry->second);
    if (fate == Fate::dead) young_.erase(entry);
    if (fate == Fate::old) old_.insert(young_.extract(entry));
  }
}

}  // namespace insula::vm
