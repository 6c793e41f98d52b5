#pragma once

#include <fmt/core.h>

#include "classfile/byte_reader.h"
#include "classfile/class_image.h"

namespace insula::vm {

template <class... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void reject_format(fmt::format_string<Arguments...> message,
                                                          Arguments... arguments) {
  throw MalformedClass{MalformedClass::Fault::format, fmt::vformat(message, fmt::make_format_args(arguments...))};
}

[[noreturn]] inline void reject_truncation() { reject_format("Truncated class file or attribute"); }

using ClassReader = ByteReader<reject_truncation>;

}  // namespace insula::vm
