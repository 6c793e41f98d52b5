// Native code always gets a copy of a string's characters: most strings are Latin-1, which JNI has no form for.
#include <algorithm>
#include <cstring>

#include "jni/entry.h"
#include "support/modified_utf8.h"

namespace insula::vm::jni {
namespace {

template <class Native, class Text>
const Native* terminated_copy(const Text& text, jboolean* is_copy) {
  if (is_copy != nullptr) *is_copy = JNI_TRUE;
  auto* copy = new Native[text.size() + 1];
  std::copy_n(text.c_str(), text.size() + 1, copy);
  return copy;
}

template <class Native>
void release_copy(JNIEnv*, jstring, const Native* copy) {
  delete[] copy;
}

Handle string_from_units(Thread& self, const jchar* units, jsize length) {
  if (length < 0) raise(self, error::negative_array_size, "{}", length);
  return new_string(self, std::u16string_view(reinterpret_cast<const char16_t*>(units), length));
}

Handle string_from_text(Thread& self, const char* text) { return text != nullptr ? new_string(self, text) : Handle{}; }

jsize string_length(Thread& self, Handle string) noexcept { return bytes_of(self, string.raw()).length(); }

jsize text_length(Thread& self, Handle string) { return text_of(self, require_non_null(self, string)).size(); }

const jchar* string_units(Thread& self, Handle string, jboolean* is_copy) {
  return terminated_copy<jchar>(units_of(self, require_non_null(self, string)), is_copy);
}

const char* string_text(Thread& self, Handle string, jboolean* is_copy) {
  return terminated_copy<char>(text_of(self, require_non_null(self, string)), is_copy);
}

StringBytes checked_substring(Thread& self, Handle string, jsize start, jsize count) {
  const StringBytes whole = bytes_of(self, require_non_null(self, string).raw());
  if (start < 0 || count < 0 || std::size_t{0} + start + count > whole.length()) {
    raise(self, ThrowableName{"java/lang/StringIndexOutOfBoundsException"}, "offset {}, count {}, length {}", start,
          count, whole.length());
  }
  const std::size_t width = whole.is_utf16 ? 2 : 1;
  return {whole.bytes.subspan(start * width, count * width), whole.is_utf16};
}

template <class Unit>
void copy_units(StringBytes from, Unit* to) {
  if (from.is_utf16) {
    std::copy_n(reinterpret_cast<const char16_t*>(from.bytes.data()), from.length(), to);
  } else {
    std::ranges::copy(from.bytes, to);
  }
}

void units_region(Thread& self, Handle string, jsize start, jsize count, jchar* buffer) {
  copy_units(checked_substring(self, string, start, count), buffer);
}

void text_region(Thread& self, Handle string, jsize start, jsize count, char* buffer) {
  const StringBytes region = checked_substring(self, string, start, count);
  std::u16string units(region.length(), 0);
  copy_units(region, units.data());
  const std::string text = encode_modified_utf8(units);
  if (buffer != nullptr) std::memcpy(buffer, text.c_str(), text.size() + 1);  // the JDK counts on the terminator
}

}  // namespace

void add_string_functions(Table& table) {
  table.NewString = entry<string_from_units>;
  table.NewStringUTF = entry<string_from_text>;
  table.GetStringLength = entry<string_length>;
  table.GetStringUTFLength = entry<text_length>;
  table.GetStringChars = entry<string_units>;
  table.GetStringCritical = entry<string_units>;
  table.GetStringUTFChars = entry<string_text>;
  table.ReleaseStringChars = release_copy<jchar>;
  table.ReleaseStringCritical = release_copy<jchar>;
  table.ReleaseStringUTFChars = release_copy<char>;
  table.GetStringRegion = entry<units_region>;
  table.GetStringUTFRegion = entry<text_region>;
}

}  // namespace insula::vm::jni
