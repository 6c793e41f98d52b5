// Turns an optimized frame into interpreted ones, and runs them. They are built below it on the stack; once they are
// done, the optimized frame returns their result to its caller.
#include <alloca.h>

#include <memory_resource>
#include <vector>

#include "classfile/bytecode.h"
#include "interpreter/interpreter.h"
#include "jit/code/optimized_code.h"
#include "jit/exits.h"
#include "jit/jit.h"
#include "jit/x64/generated.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"

namespace insula::vm::jit {
namespace {

StackEffect effect_at(const Method& method, Bci bci) {
  return stack_effect(method.holder->constants(), decode(method.code(), bci));
}

// A frame's values, held so that they survive the allocation of its virtual objects.
class CapturedFrame {
 public:
  CapturedFrame(Thread& self, const OptimizedCode& code, FrameState state, FrameLink& frame, SavedRegisters& registers)
      : state(std::move(state)), self_(self) {
    const auto capture = [&](Location& location) { location = captured(location, code, frame, registers); };
    for (InlinedScope& scope : this->state.scopes) {
      self.mirror(*scope.method->holder);
      for (Location& slot : scope.slots) capture(slot);
      for (HeldLock& lock : scope.locks) capture(lock.object);
    }
    for (VirtualObject& object : this->state.virtual_objects) {
      self.mirror(*object.klass);
      for (VirtualObject::Entry& entry : object.entries) capture(entry.value);
    }
  }

  // Throws OutOfMemoryError.
  void materialize() {
    for (const VirtualObject& object : state.virtual_objects) {
      Class& klass = *object.klass;
      made_.push_back(self_.handle(klass.is_array() ? allocate_array(self_, klass, object.length)
                                                    : allocate_instance(self_, klass)));
    }
    for (std::size_t index = 0; index < made_.size(); ++index) {
      for (const VirtualObject::Entry& entry : state.virtual_objects[index].entries) {
        store_value(made_[index].raw(), entry.offset, entry.kind, value_of(entry.value));
      }
    }
  }

  // No other thread can have an elided lock: its object is new, or this thread has it already.
  void take_elided_locks() {
    for_each_lock(true, [&](Object* object) { lock(self_, object); });
  }
  void release_real_locks() {
    for_each_lock(false, [&](Object* object) { catch_pending([&] { unlock(self_, object); }); });
  }

  Slot value_of(const Location& location) const {
    if (location.type == Location::Type::object) return Slot::of(held_[location.value].ref());
    if (location.type == Location::Type::virtual_object) return Slot::of(made_[location.value].ref());
    return Slot::of(location.value);
  }

  // Its locations are now constants, virtual objects, and objects that index held_.
  FrameState state;

 private:
  Location captured(const Location& location, const OptimizedCode& code, FrameLink& frame, SavedRegisters& registers) {
    Slot value{};
    switch (location.type) {
      case Location::Type::frame:
        value = frame.at<Slot>(location.value);
        break;
      case Location::Type::gpr:
        value = registers.general[location.value];
        break;
      case Location::Type::xmm:
        value = registers.floating[location.value];
        break;
      case Location::Type::object:
        value = Slot::of(code.objects[location.value]);
        break;
      default:
        return location;
    }
    if (!location.is_reference && location.type != Location::Type::object) {
      return {Location::Type::constant, false, value.as<std::int64_t>()};
    }
    held_.push_back(self_.handle(value.as<Ref>()));
    return {Location::Type::object, true, std::ssize(held_) - 1};
  }

  void for_each_lock(bool elided, FunctionRef<void(Object*)> visit) const {
    for (const InlinedScope& scope : state.scopes) {
      for (const HeldLock& held : scope.locks) {
        if (held.is_elided == elided) visit(value_of(held.object).as<Object*>());
      }
    }
  }

  Thread& self_;
  std::vector<Handle> held_;
  std::vector<Handle> made_;
};

// The interpreted frames, outermost first.
class RebuiltFrames : Immovable {
 public:
  // `room` is on the stack, as the interpreter takes a frame's address for the stack pointer when it polls.
  RebuiltFrames(Thread& self, std::span<std::byte> room) : self_(self), room_(room.data(), room.size()) {}

  // Pushes them on the thread. No safepoint.
  void build(const CapturedFrame& captured) {
    const std::vector<InlinedScope>& scopes = captured.state.scopes;
    frames_.reserve(scopes.size());
    for (const InlinedScope& scope : scopes) {
      const Code& code = scope.method->code();
      Slot* locals = slots_.emplace_back(code.max_locals + code.max_stack + spare_operand_slots).data();
      std::ranges::transform(scope.slots, locals, [&](const Location& slot) { return captured.value_of(slot); });
      Ref locked = Ref::null;
      for (const HeldLock& held : scope.locks) {
        if (held.is_method_lock) locked = captured.value_of(held.object).as<Ref>();
      }
      frames_.push_back({{self_.top_frame, scope.method, Frame::Type::interpreted},
                         locked,
                         code.bytes + offset_of(scope.bci),
                         locals,
                         locals + scope.slots.size()});
      self_.top_frame = &frames_.back();
    }
  }

  // The innermost frame's call has returned.
  void complete_call(Slot result) {
    InterpretedFrame& frame = frames_.back();
    if (self_.has_exception()) return;
    *frame.sp = result;
    frame.sp += effect_at(*frame.method, frame.bci()).pushed;
    frame.pc += decode(frame.method->code(), frame.bci()).length;
  }

  Slot run() {
    Slot result{};
    while (!frames_.empty()) {
      result = resume(self_, frames_.back());
      frames_.pop_back();
      if (!frames_.empty()) complete_call(result);
    }
    return result;
  }

 private:
  Thread& self_;
  std::pmr::monotonic_buffer_resource room_;
  std::pmr::vector<InterpretedFrame> frames_{&room_};
  std::vector<std::vector<Slot>> slots_;
};

void deoptimize(Thread& self, FrameLink& stub, SavedRegisters& registers, const std::uint8_t* return_address) {
  Jit& jit = Jit::of(self);
  auto& code = static_cast<OptimizedCode&>(jit.cache().code_at(return_address));
  const SafepointTable::Entry safepoint = code.safepoint_at(return_address);
  Slot& result = registers.general[static_cast<int>(result_register)];
  ExitFrame exit{self, stub};
  exit.drop_newest();

  FrameState state = code.safepoints.state(safepoint);
  const std::size_t room = state.scopes.size() * sizeof(InterpretedFrame);
  RebuiltFrames frames{self, {static_cast<std::byte*>(alloca(room)), room}};
  {
    const HandleScope scope{self};
    CapturedFrame captured{self, code, std::move(state), *stub.caller, registers};
    const InlinedScope& innermost = captured.state.scopes.back();
    const bool is_after_call = safepoint.resume == Safepoint::Resume::after_call && !self.has_exception();
    const bool has_returned_object = is_after_call && effect_at(*innermost.method, innermost.bci).pushes_reference;
    const Handle returned = has_returned_object ? self.handle(result.as<Ref>()) : Handle{};
    jit.policy().on_deoptimization(self, code, safepoint.trap, captured.state);

    // From the first safepoint on, `code` may be gone.
    const Handle thrown = self.take_exception();
    catch_pending([&] { captured.materialize(); });
    if (self.has_exception()) {
      captured.release_real_locks();  // the frames cannot run without their objects, so the caller gets the error
    } else {
      captured.take_elided_locks();
      self.exception = thrown.ref();
      frames.build(captured);
      if (is_after_call) frames.complete_call(has_returned_object ? Slot::of(returned.ref()) : result);
    }
  }
  result = frames.run();
  stub.return_address = jit.stubs().leave_frame;
}

}  // namespace

void exit_at_trap(Thread& self, FrameLink& stub, SavedRegisters& registers) noexcept {
  deoptimize(self, stub, registers, stub.return_address);
}

void exit_from_invalid_code(Thread& self, FrameLink& stub, SavedRegisters& registers) noexcept {
  deoptimize(self, stub, registers, stub.return_address - call_size);
}

}  // namespace insula::vm::jit
