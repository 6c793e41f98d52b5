// java.lang.invoke.MemberName: a symbolic reference that the VM binds to one of its methods or fields.
#pragma once

#include "runtime/thread.h"

namespace insula::vm {

// These set the target, the class and the flags. A method gets the reference kind by which it is dispatched.
void bind_member_name(Thread& self, Handle member, Method& method);
void bind_member_name(Thread& self, Handle member, Field& field, bool is_setter);

// Finds the target by class, name and type. With no `caller`, checks no access. Throws a LinkageError.
void resolve_member_name(Thread& self, Handle member, Class* caller);

// Fills in the name and the type of one that is bound.
void expand_member_name(Thread& self, Handle member);

Field& field_of_member_name(Thread& self, Handle member);

// For the JDK's assertions: {offset or table index, holder or the member itself}.
Handle member_name_vm_info(Thread& self, Handle member);

}  // namespace insula::vm
