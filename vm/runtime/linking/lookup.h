// Finding a member by name in a class and its supertypes (JVMS 5.4.3.2 to 5.4.3.4). No checks; null if there is none.
#pragma once

#include <vector>

#include "model/class.h"

namespace insula::vm {

Field* lookup_field(const Class& klass, NameAndType field);

// `klass` may be a class or an interface. Does not find signature-polymorphic methods.
Method* lookup_method(const Class& klass, NameAndType method);

// The maximally-specific superinterface methods (JVMS 5.4.3.3).
std::vector<Method*> most_specific_methods(const Class& klass, NameAndType method);

// The declaration behind a call of MethodHandle.invoke or its kin (JVMS 2.9.3).
Method* signature_polymorphic_method(const Class& klass, std::string_view name);

}  // namespace insula::vm
