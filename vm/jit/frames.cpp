#include "jit/frames.h"

#include <bit>

#include "classfile/reference_maps.h"
#include "jit/code/optimized_code.h"
#include "jit/method_profile.h"
#include "runtime/vm.h"

namespace insula::vm::jit {
namespace {

// Each of these takes the link that leads to the frame.

Method& baseline_method(const FrameLink& link) { return link.caller->at<MethodProfile*>(profile_offset)->method; }

const Stop& baseline_stop(const MachineCode& code, const FrameLink& link) {
  return static_cast<const BaselineCode&>(code).layout->stop_at(code.offset_of(link.return_address));
}

void visit_baseline_roots(const MachineCode& code, const FrameLink& link, std::optional<unsigned> live_slots,
                          RootVisitor& visitor) {
  Method& method = baseline_method(link);
  const Stop& stop = baseline_stop(code, link);
  const unsigned end = live_slots.value_or(stop.first_operand);
  Slot* slots = &link.caller->at<Slot>(locals_offset(method.code()));
  visitor.visit(*method.holder->arena);
  if (method.flags.is_synchronized()) visitor.visit(link.caller->at<Ref>(locked_offset));
  for_each_reference_slot(
      *method.holder->image, *method.info, stop.bci, [&](unsigned slot) { return slots[slot].as<std::uint32_t>(); },
      [&](unsigned slot) {
        if (slot < end) visitor.visit(slots[slot].ref());
      });
}

// The frame keeps only what its deoptimization would need. If anything else that the code names dies, the code is
// discarded, so a thread that is parked in the JDK does not keep an app that was once inlined there.
void visit_optimized_roots(const OptimizedCode& code, const FrameLink& link, SavedRegisters* registers,
                           RootVisitor& visitor) {
  const SafepointTable::Entry& safepoint = code.safepoint_at(link.return_address);
  for (unsigned left = safepoint.reference_registers; left != 0; left &= left - 1) {
    visitor.visit(registers->general[std::countr_zero(left)].ref());
  }
  code.safepoints.for_each_activation(safepoint, [&](const Activation& activation) {
    visitor.visit(*activation.method.holder->arena);
    return true;
  });
  const auto visit_slot = [&](std::int32_t offset) { visitor.visit(link.caller->at<Ref>(offset)); };
  const auto keep_object = [&](std::uint32_t index) {
    Ref copy = code.objects[index];  // the weak pass updates the original
    visitor.visit(copy);
  };
  const auto keep_class = [&](Class& klass) { visitor.visit(*klass.arena); };
  code.safepoints.for_each_root(safepoint, {visit_slot, keep_object, keep_class});
}

}  // namespace

bool FrameWalker::walk(const ExitFrame& run, FunctionRef<bool(const Activation&)> visit) const {
  for (const FrameLink* link = run.link; !ends_run(*link); link = link->caller) {
    const MachineCode& code = cache_.code_at(link->return_address);
    if (code.tier == Tier::baseline) {
      if (!visit({baseline_method(*link), baseline_stop(code, *link).bci})) return false;
    } else {
      const auto& optimized = static_cast<const OptimizedCode&>(code);
      if (!optimized.safepoints.for_each_activation(optimized.safepoint_at(link->return_address), visit)) return false;
    }
  }
  return true;
}

void FrameWalker::visit_roots(ExitFrame& run, RootVisitor& visitor) const {
  for (const FrameLink* link = run.link; !ends_run(*link); link = link->caller) {
    const MachineCode& code = cache_.code_at(link->return_address);
    const bool is_newest = link == run.link;
    if (code.tier == Tier::baseline) {
      visit_baseline_roots(code, *link, is_newest ? run.live_slots : std::nullopt, visitor);
    } else {
      visit_optimized_roots(static_cast<const OptimizedCode&>(code), *link, is_newest ? run.registers : nullptr,
                            visitor);
    }
  }
}

void FrameWalker::for_each_running_code(Vm& vm, FunctionRef<void(MachineCode&)> visit) const {
  vm.threads.for_each([&](Thread& thread) {
    for (const Frame* frame = thread.top_frame; frame != nullptr; frame = frame->caller) {
      if (frame->type != Frame::Type::compiled) continue;
      for (const FrameLink* link = static_cast<const ExitFrame*>(frame)->link; !ends_run(*link); link = link->caller) {
        visit(cache_.code_at(link->return_address));
      }
    }
  });
}

}  // namespace insula::vm::jit
