#pragma once

#include "runtime/thread.h"

namespace insula::vm {

// Cuts the references into retired tenants that a correct app leaves behind, and that nothing needs. The collector cuts
// the rest of them, soft references and method-handle caches, as it finds them. For a stopped world.
void cut_harmless_edges(Thread& self);

}  // namespace insula::vm
