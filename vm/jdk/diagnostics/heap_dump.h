#pragma once

#include <filesystem>

#include "runtime/thread.h"

namespace insula::vm {

// Writes the heap, in one pause, to a new file in HPROF format. Throws std::system_error.
void dump_heap(Thread& self, const std::filesystem::path& path);

// For -XX:+HeapDumpOnOutOfMemoryError: dumps the first time only, and says on standard error how it went.
void dump_exhausted_heap(Thread& self);

}  // namespace insula::vm
