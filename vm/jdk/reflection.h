// java.lang.reflect's objects for the VM's members, and back.
#pragma once

#include "runtime/thread.h"

namespace insula::vm {

// A Method or a Constructor.
Handle new_reflected_method(Thread& self, Method& method);
Handle new_reflected_field(Thread& self, Field& field);

Method& method_reflected_by(Thread& self, Handle executable);
Field& field_reflected_by(Thread& self, Handle field);

// A Class[] of a method descriptor's parameter types, as `loader` sees them.
Handle parameter_types(Thread& self, Loader& loader, std::string_view descriptor);

// What Class.getModifiers gives.
std::int32_t class_modifiers(Class& klass);

// Whether reflection must refuse to write the final field: it is static, or of a record or a hidden class.
bool is_trusted_final(const Field& field);

// Whether the method belongs to the machinery of Method.invoke or of method handles, which caller look-up skips.
bool is_reflection_plumbing(const Vm& vm, const Method& method);

}  // namespace insula::vm
