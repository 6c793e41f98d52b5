#pragma once

#include <cstddef>

#include "tenancy/app.h"

namespace insula::vm {

class Thread;

// Signals the processes that the app has started and that have not ended, and counts them. Their own children, such as
// a daemon that one of them has left behind on purpose, are not known.
std::size_t signal_children(Thread& self, App& app, int signal);

}  // namespace insula::vm
