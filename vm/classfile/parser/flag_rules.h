// Which access flags go together (JVMS 4.1, 4.5, 4.6). Old compilers were lax, so old class files are let off some
// rules, the same ones as on HotSpot.
#pragma once

#include <cstdint>

#include "classfile/class_image.h"

namespace insula::vm {

// These drop the bits that mean nothing, and add `abstract` to the interfaces of old files.
AccessFlags class_flags(std::uint16_t bits, std::uint16_t major_version);
AccessFlags inner_class_flags(std::uint16_t bits, std::uint16_t major_version);
constexpr AccessFlags field_flags(std::uint16_t bits) { return {static_cast<std::uint16_t>(bits & 0x50df)}; }
constexpr AccessFlags method_flags(std::uint16_t bits) { return {static_cast<std::uint16_t>(bits & 0x1dff)}; }

bool are_legal_class_flags(AccessFlags flags, std::uint16_t major_version);
bool has_legal_flags(const FieldInfo& field, const ClassImage& holder);
bool has_legal_flags(const MethodInfo& method, const ClassImage& holder);

}  // namespace insula::vm
