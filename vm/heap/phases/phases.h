// What the collectors are made of. Each function is a list of timed phases, for a stopped world.
#pragma once

#include "heap/cycle.h"

namespace insula::vm {

struct EvacuationPlan;

// Whether there is room for the copies that a young collection is likely to make.
bool can_promote(HeapParts& heap);

// Copies the live objects of eden, of the survivor regions and of the plan's old regions.
void evacuate(Cycle& cycle, const EvacuationPlan& plan);

// Once all that is strongly reachable has been marked: processes references and unloads the dead arenas.
void conclude_marking(Cycle& cycle, Trace& trace, Discovery& discovery);

// Marks and compacts the whole heap. It serves every request for a marking.
void mark_and_compact(Cycle& cycle);

}  // namespace insula::vm
