#pragma once

#include <string>

#include "heap/cycle.h"

namespace insula::vm {

// Checks, between collections, that objects are well formed and do not overlap, that every reference leads to one, that
// the cards cover every reference from old to young, and that the tenants' counts are exact.
// Returns the first fault in words, or nothing.
std::string verify_heap(HeapParts& heap, Roots& roots);

}  // namespace insula::vm
