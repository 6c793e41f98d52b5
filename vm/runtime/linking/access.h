// Access control (JVMS 5.4.4).
#pragma once

#include <string>

#include "runtime/thread.h"

namespace insula::vm {

// These throw IllegalAccessError. `named` is the class through which the member is referred to.
void check_class_access(Thread& self, Class& from, Class& target);
void check_access(Thread& self, Class& from, Class& named, const Field& field);
void check_access(Thread& self, Class& from, Class& named, const Method& method);

// Whether the class is a generated reflection accessor.
bool may_access_anything(const Vm& vm, const Class& klass);

// The class itself if the host that it claims cannot be loaded or disowns it.
Class& nest_host_of(Thread& self, Class& klass);

// "p.A is in unnamed module of loader 'app'".
std::string describe_origin(const Class& klass);
// "p.A and p.B are in module m of loader 'app'", or two of the above.
std::string describe_origins(const Class& first, const Class& second);

}  // namespace insula::vm
