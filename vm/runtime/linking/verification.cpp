#include "runtime/linking/verification.h"

namespace insula::vm {

// Bytecode is not verified: see "Limits" in docs/architecture.md.
void verify_class(Thread& /*self*/, Class& /*klass*/) {}

}  // namespace insula::vm
