// Pauses for collection: stops the world and brings the heap its roots.
#pragma once

#include "heap/heap.h"
#include "runtime/thread.h"

namespace insula::vm {

void collect(Thread& self, const CollectionRequest& request);

// Runs `work` at the end of a full collection's own pause: no marking is under way, and every object is alive.
void collect_fully_then(Thread& self, Cut cut, std::string_view cause, FunctionRef<void(Roots&)> work);

// Returns when a marking that began after the call has cleared references, unloaded classes and set each tenant's
// `live_bytes`. It is concurrent under cms and g1, and otherwise a full collection. `cause` is a literal.
void mark_and_unload(Thread& self, Cut cut, std::string_view cause);

// Runs `work` in a stopped world with every allocation buffer retired.
void while_paused(Thread& self, FunctionRef<void()> work);

// Zeroed memory, or null if the heap is full.
void* collect_and_allocate(Thread& self, std::size_t size);

// Unloads classes if Metaspace has grown much since the last time, and throws OutOfMemoryError past its limit.
void reserve_metaspace(Thread& self, std::size_t size);

// Under -XX:CollectEvery, collects at every Nth call.
void stress_collector(Thread& self);

}  // namespace insula::vm
