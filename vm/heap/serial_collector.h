// The collector that does all its work on one thread, while the world is stopped.
#pragma once

#include "heap/cycle.h"
#include "heap/sizing.h"

namespace insula::vm {

// Whether there are regions enough for a young collection, should everything survive.
bool can_collect_young(const Regions& regions);

// Copies the live objects of eden and the survivor regions. Returns those that stay young.
AgeTable collect_young(Cycle& cycle, const Tenuring& tenuring);

// Marks and compacts the whole heap, and unloads the dead arenas.
void collect_full(Cycle& cycle);

}  // namespace insula::vm
