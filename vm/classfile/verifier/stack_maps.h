// A method's StackMapTable attribute (JVMS 4.7.4), checked and spelled out.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "classfile/byte_reader.h"
#include "classfile/verifier/static_constraints.h"

namespace insula::vm {

class StackMaps {
 public:
  // A run of slots; frames with the same locals share them.
  struct Run {
    std::uint32_t first = 0;
    std::uint32_t size = 0;
  };
  struct Frame {
    Bci bci{};
    bool this_is_uninitialized = false;
    Run locals;
    Run stack;
  };

  StackMaps(TypeSystem& types, const Code& code, const StaticConstraints& layout, const TypeFrame& entry);

  // In bytecode order.
  const std::vector<Frame>& frames() const { return frames_; }
  // Refuses the method if there is none.
  const Frame& frame_at(Bci bci) const;
  std::span<const Type> slots(Run run) const { return std::span{slots_}.subspan(run.first, run.size); }

 private:
  [[noreturn]] static void refuse_overrun();
  using Reader = ByteReader<refuse_overrun>;

  unsigned read_frame(Reader& reader, Frame& frame);
  void chop(Frame& frame, unsigned count) const;
  Run read_types(Reader& reader, Frame& frame, Run inherited, unsigned count, unsigned max_slots);
  Type read_type(Reader& reader);

  TypeSystem& types_;
  const Code& code_;
  const StaticConstraints& layout_;
  std::vector<Frame> frames_;
  std::vector<Type> slots_;
};

}  // namespace insula::vm
