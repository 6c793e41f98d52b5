#include "interpreter/machine.h"

#include <algorithm>
#include <vector>

namespace insula::vm {

void execute_wide(InterpretedFrame& frame) {
  const Code& code = frame.method->code();
  const Instruction instruction = decode(code, frame.bci());
  Slot& local = frame.locals[instruction.index];
  frame.pc += instruction.length;
  if (instruction.opcode == Opcode::iinc) {
    local = Slot::of(local.as<std::int32_t>() + instruction.immediate);
  } else if (instruction.opcode == Opcode::ret) {
    frame.pc = code.bytes + local.as<std::int32_t>();
  } else if (instruction.info().has(OpInfo::reads_local)) {
    *frame.sp = local;
    frame.sp += instruction.local_slots();
  } else {
    frame.sp -= instruction.local_slots();
    local = *frame.sp;
  }
}

void execute_multianewarray(Thread& self, InterpretedFrame& frame) {
  const Instruction instruction = decode(frame.method->code(), frame.bci());
  Class& array_class = resolve_class(self, *frame.method->holder, instruction.index);
  frame.sp -= instruction.immediate;
  std::vector<std::int32_t> lengths(instruction.immediate);
  std::transform(frame.sp, frame.sp + lengths.size(), lengths.begin(),
                 [](Slot slot) { return slot.as<std::int32_t>(); });
  const HandleScope scope{self};
  const Handle array = new_multi_array(self, array_class, lengths);
  *frame.sp++ = Slot::of(array.ref());
  frame.pc += instruction.length;
}

std::int32_t switch_distance(const Code& code, const std::uint8_t* pc, std::int32_t key) {
  const Switch cases{code, static_cast<Bci>(pc - code.bytes)};
  if (cases.is_dense()) {
    const std::uint32_t index = key - cases.key(0);
    return index < cases.size() ? cases.distance(index) : cases.default_distance();
  }
  for (unsigned low = 0, high = cases.size(); low < high;) {
    const unsigned middle = (low + high) / 2;
    if (cases.key(middle) == key) return cases.distance(middle);
    if (cases.key(middle) < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return cases.default_distance();
}

}  // namespace insula::vm
