// java.lang.String. In C++, text is modified UTF-8 unless it is a u16string.
#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "runtime/thread.h"
#include "support/hash_index.h"

namespace insula::vm {

Handle new_string(Thread& self, std::string_view text);
Handle new_string(Thread& self, std::u16string_view units);

// `string` is not null.
std::u16string units_of(Thread& self, Handle string);
std::string text_of(Thread& self, Handle string);

// The characters in place: Latin-1 bytes or UTF-16 units. Valid until the next safepoint or allocation.
struct StringBytes {
  ByteSpan bytes;
  bool is_utf16;

  std::size_t length() const { return is_utf16 ? bytes.size() / 2 : bytes.size(); }
};
StringBytes bytes_of(Thread& self, Object* string);

Handle intern(Thread& self, Handle string);
Handle intern(Thread& self, std::string_view text);

// The interned strings, held weakly.
class StringTable : Immovable {
 public:
  // Gives the interned string with that content. If there is none, `string` becomes it, unless it is null.
  Object* intern(Thread& self, StringBytes content, Object* string);
  void visit_weak(WeakVisitor visitor, Scope scope);

 private:
  std::mutex mutex_;
  HashIndex<Ref> young_;  // apart, so that a young collection need not visit the rest
  HashIndex<Ref> old_;
};

}  // namespace insula::vm
