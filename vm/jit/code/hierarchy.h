// Keeps what sole_concrete_subtype answers from.
#pragma once

#include "model/class.h"
#include "support/function_ref.h"

namespace insula::vm::jit {

// `klass` itself, its ancestors and their interfaces.
void for_each_supertype(Class& klass, FunctionRef<void(Class&)> visit);

void add_to_hierarchy(Class& klass);
// For a stopped world, once arenas are marked. A subtype need not be in its arena's list: its definition may have
// failed.
void forget_dead_subtype(Class& klass);

}  // namespace insula::vm::jit
