#pragma once

namespace insula::vm {

// From now on a fault or an abort, on any thread, is reported on standard error before it ends the process: the signal,
// the thread and its tenant, and the native and Java stacks.
void report_crashes();

}  // namespace insula::vm
