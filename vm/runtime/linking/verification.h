#pragma once

#include "runtime/thread.h"

namespace insula::vm {

// JVMS 5.4.1, for a class whose supertypes are linked. Throws VerifyError, or what loading a class throws.
void verify_class(Thread& self, Class& klass);

}  // namespace insula::vm
