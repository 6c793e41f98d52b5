// The encoding of class files and JNI (JVMS 4.4.7): UTF-16 units one by one, and NUL in two bytes.
#pragma once

#include <string>
#include <string_view>

namespace insula::vm {

// Also reads the four-byte forms of standard UTF-8, which JNI callers pass. A stray byte becomes the unit of its value.
std::u16string decode_modified_utf8(std::string_view bytes);

std::string encode_modified_utf8(std::u16string_view units);

}  // namespace insula::vm
