// Resolving a class's constants (JVMS 5.4.3): the slow paths of the instructions that name one. Each makes its
// instruction's checks, throws what it throws, and records in Class::resolved that the next time can be fast.
// All are safepoints, and leave no handles behind.
#pragma once

#include "runtime/thread.h"

namespace insula::vm {

Class& resolve_class(Thread& self, Class& from, unsigned index);
// The class in which a field or method constant is looked up.
Class& named_class(Thread& self, Class& from, unsigned member);
// For `new`: also initializes it.
Class& resolve_instantiable_class(Thread& self, Class& from, unsigned index);

// Whatever their use.
Field& resolve_field(Thread& self, Class& from, unsigned index);
Method& resolve_method(Thread& self, Class& from, unsigned index);

enum class FieldAccess : std::uint8_t { get_field, put_field, get_static, put_static };
// Initializes the class of a static field.
Field& resolve_field_access(Thread& self, Method& from, unsigned index, FieldAccess access);

// What an invoke instruction calls: a method, or one that the JDK has linked.
struct Callee {
  Method* method = nullptr;
  LinkedCall* linked = nullptr;
};

// For invokevirtual and invokeinterface; the receiver is still to select.
Callee resolve_virtual_call(Thread& self, Class& from, unsigned index);
// For an invokeinterface that is resolved: selection alone asks only for the interface that declares the method, if
// any. A safepoint only if it throws.
void check_receiver(Thread& self, Class& from, unsigned index, const Class& receiver);
Method& resolve_special_call(Thread& self, Class& from, unsigned index);
// Initializes the method's class.
Method& resolve_static_call(Thread& self, Class& from, unsigned index);
LinkedCall& resolve_dynamic_call(Thread& self, Class& from, unsigned index, const std::uint8_t* instruction);

// What ldc pushes, for any loadable constant.
Slot resolve_constant(Thread& self, Class& from, unsigned index);

// Resolution without a constant, for method handles. With no `from`, checks neither access nor loader constraints.
Field& find_field(Thread& self, Class* from, Class& named, NameAndType field);
Method& find_method(Thread& self, Class* from, Class& named, NameAndType method);
// Throws IncompatibleClassChangeError.
void require_staticness(Thread& self, const Method& method, bool is_static);

}  // namespace insula::vm
