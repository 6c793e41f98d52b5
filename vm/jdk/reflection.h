// java.lang.reflect's objects for the VM's members, and back.
#pragma once

#include "classfile/attributes.h"
#include "runtime/thread.h"

namespace insula::vm {

// A Method or a Constructor.
Handle new_reflected_method(Thread& self, Method& method);
Handle new_reflected_field(Thread& self, Field& field);

Method& method_reflected_by(Thread& self, Handle executable);
Field& field_reflected_by(Thread& self, Handle field);

// A Class[] of a method descriptor's parameter types, as `loader` sees them.
Handle parameter_types(Thread& self, Loader& loader, std::string_view descriptor);

// A byte[] of the attribute of `klass` or of one of its members, or null if there is none.
Handle attribute_bytes(Thread& self, const Class& klass, Attributes of, std::string_view name);
// A String of its Signature attribute, or null.
Handle signature_string(Thread& self, const Class& klass, Attributes of);

// The class's entry in its own InnerClasses attribute, which a top-level class does not have.
std::optional<InnerClass> own_inner_class_entry(const Class& klass);

// What Class.getModifiers gives.
std::int32_t class_modifiers(Class& klass);

// Whether reflection must refuse to write the final field: it is static, or of a record or a hidden class.
bool is_trusted_final(const Field& field);

// Whether the method belongs to the machinery of Method.invoke or of method handles, which caller look-up skips.
bool is_reflection_plumbing(const Vm& vm, const Method& method);

}  // namespace insula::vm
