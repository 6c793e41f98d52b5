#pragma once

#include <optional>
#include <string>

#include "classfile/class_image.h"

namespace insula::vm {

// What the instruction at `bci` could not do, and which expression was null (JEP 358):
//
//   Cannot read field "size" because "this.items" is null
//
// Nothing if it is no instruction that finds a null by itself.
std::optional<std::string> null_pointer_message(const ClassImage& image, const MethodInfo& method, Bci bci);

}  // namespace insula::vm
