#include "runtime/frame.h"

#include "classfile/reference_maps.h"
#include "runtime/vm.h"

namespace insula::vm {
namespace {

void visit_interpreted_frame(InterpretedFrame& frame, RootVisitor& visitor) {
  visitor.visit(frame.locked);
  for_each_reference_slot(
      *frame.method->holder->image, *frame.method->info, frame.bci(),
      [&](unsigned slot) { return frame.locals[slot].as<std::uint32_t>(); },
      [&](unsigned slot) {
        // The map describes the start of the instruction, which may have popped operands since.
        if (frame.locals + slot < frame.sp) visitor.visit(frame.locals[slot].ref());
      });
}

}  // namespace

void walk_stack(Thread& thread, FunctionRef<bool(const Activation&)> visit) {
  for (const Frame* frame = thread.top_frame; frame != nullptr; frame = frame->caller) {
    if (frame->type == Frame::Type::compiled) {
      if (!thread.vm.compiler->walk(*frame, visit)) return;
      continue;
    }
    const Bci bci =
        frame->type == Frame::Type::interpreted ? static_cast<const InterpretedFrame*>(frame)->bci() : Bci{};
    if (!visit({*frame->method, bci})) return;
  }
}

void visit_stack_roots(Thread& thread, RootVisitor& visitor) {
  for (Frame* frame = thread.top_frame; frame != nullptr; frame = frame->caller) {
    if (frame->type == Frame::Type::compiled) {
      thread.vm.compiler->visit_frame_roots(*frame, visitor);
      continue;
    }
    visitor.visit(*frame->method->holder->arena);
    if (frame->type == Frame::Type::interpreted)
      visit_interpreted_frame(static_cast<InterpretedFrame&>(*frame), visitor);
  }
}

}  // namespace insula::vm
