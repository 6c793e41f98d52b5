// A compilation's safepoints and frame states, packed: they would otherwise be many times the size of the code.
#pragma once

#include <vector>

#include "jit/compilation.h"
#include "runtime/frame.h"

namespace insula::vm::jit {

class SafepointTable {
 public:
  struct Entry {
    CodeOffset return_address;
    std::uint32_t state;  // these two are positions in the stream
    std::uint32_t roots;
    std::uint16_t reference_registers;
    Safepoint::Resume resume;
    Trap trap;
  };

  // What a frame at a safepoint keeps alive, besides its registers and its methods.
  struct RootCallbacks {
    FunctionRef<void(std::int32_t offset)> slot;
    FunctionRef<void(std::uint32_t index)> object;
    FunctionRef<void(Class&)> virtual_class;
  };

  explicit SafepointTable(const Compilation& compilation);

  // In the order of their addresses.
  const std::vector<Entry>& entries() const { return entries_; }
  const Entry& at(CodeOffset return_address) const;

  FrameState state(const Entry& entry) const;
  // Innermost first, until `visit` returns false.
  bool for_each_activation(const Entry& entry, FunctionRef<bool(const Activation&)> visit) const;
  void for_each_root(const Entry& entry, const RootCallbacks& visit) const;

 private:
  class Writer;

  std::vector<Entry> entries_;
  std::vector<Method*> methods_;
  // Records of variable-length integers; equal records are stored once. Position 0 stands for none.
  //
  //   state     scope, count, (class, length, count, (offset, kind, location)...)...
  //   scope     caller's scope, method, bci, count, location..., count, (flags, location)...
  //   roots     count, slot..., count, object..., count, class...
  std::vector<std::uint8_t> stream_;
};

}  // namespace insula::vm::jit
