// The two ways to verify a method. Each throws BadCode, or leaves its assumptions with `types`.
#pragma once

#include "classfile/verifier/type_system.h"

namespace insula::vm {

// JVMS 4.10.1.
void check_types(TypeSystem& types, const MethodInfo& method);

// JVMS 4.10.2.
void infer_types(TypeSystem& types, const MethodInfo& method);

}  // namespace insula::vm
