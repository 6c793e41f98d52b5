// Compiled frames are chained through rbp. A run of them starts at Stubs::enter and ends where one calls out through a
// stub, which shows the run to the rest of the VM as one Frame.
#pragma once

#include <array>

#include "jit/code/code_cache.h"
#include "jit/stubs.h"
#include "jit/x64/convention.h"
#include "runtime/thread.h"

namespace insula::vm::jit {

// What rbp points at.
struct FrameLink {
  FrameLink* caller;
  const std::uint8_t* return_address;

  // In the frame that this link begins.
  template <class T>
  T& at(std::ptrdiff_t offset) {
    return *reinterpret_cast<T*>(reinterpret_cast<std::byte*>(this) + offset);
  }
};

// As a RuntimeCall or a trap found them, and will restore them.
struct SavedRegisters {
  std::array<Slot, register_count> general;
  std::array<Slot, register_count> floating;
};

// Lives in the C++ function that a stub calls.
class ExitFrame : public Frame, Immovable {
 public:
  ExitFrame(Thread& self, FrameLink& stub, SavedRegisters* registers = nullptr)
      : Frame{self.top_frame, nullptr, Type::compiled}, link(&stub), registers(registers), self_(self) {
    self.top_frame = this;
  }
  ~ExitFrame() { self_.top_frame = caller; }

  // Takes the newest frame out of the run, as something else now stands for its method.
  void drop_newest() {
    link = link->caller;
    registers = nullptr;
    live_slots.reset();
  }

  FrameLink* link;  // leads to the newest frame
  SavedRegisters* registers;
  std::optional<unsigned> live_slots;  // if that is baseline code in a slow path: how many of its slots are stored

 private:
  Thread& self_;
};

class FrameWalker {
 public:
  FrameWalker(const CodeCache& cache, const Stubs& stubs) : cache_(cache), stubs_(stubs) {}

  bool walk(const ExitFrame& run, FunctionRef<bool(const Activation&)> visit) const;
  void visit_roots(ExitFrame& run, RootVisitor& visitor) const;
  // For a stopped world: the code of every thread's every compiled frame.
  void for_each_running_code(Vm& vm, FunctionRef<void(MachineCode&)> visit) const;

 private:
  bool ends_run(const FrameLink& link) const { return link.return_address == stubs_.return_from_enter; }

  const CodeCache& cache_;
  const Stubs& stubs_;
};

}  // namespace insula::vm::jit
