// Which slots of a frame hold references. The maps are computed from the bytecode, since old class files have no stack
// maps, and only for methods that a collection finds on a stack.
#pragma once

#include <cstdint>

#include "classfile/class_image.h"
#include "support/function_ref.h"

namespace insula::vm {

// Visits each slot that holds a live reference just before the instruction at `bci` runs. Slots count the locals from 0
// and then the operand stack from max_locals. A local that an exception handler of that instruction reads is live.
//
// In a subroutine the answer depends on which jsr led there, so `read_slot` gives a slot's low 32 bits: a return
// address is the position of the instruction after its jsr.
void for_each_reference_slot(const ClassImage& image, const MethodInfo& method, Bci bci,
                             FunctionRef<std::uint32_t(unsigned slot)> read_slot,
                             FunctionRef<void(unsigned slot)> visit);

// Frees the maps of the methods that no frame has asked about since the last call. Collections find threads in ever
// more methods, so the maps would otherwise grow for as long as shared code is in use. For a stopped world.
void forget_idle_reference_maps();

}  // namespace insula::vm
