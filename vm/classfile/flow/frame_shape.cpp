#include "classfile/flow/frame_shape.h"

#include <algorithm>
#include <array>

namespace insula::vm {
namespace {

// `base` is the frame slot of the lowest operand that the instruction pops.
void move_addresses(std::vector<ReturnAddress>& addresses, const Instruction& instruction, unsigned base) {
  const OpInfo& op = instruction.info();
  std::vector<ReturnAddress> after;
  for (const ReturnAddress& address : addresses) {
    const auto put_at = [&](unsigned slot) { after.push_back({slot, address.target, address.subroutine}); };
    if (address.slot < base) {
      const bool overwritten = op.has(OpInfo::writes_local) && address.slot >= instruction.index &&
                               address.slot < instruction.index + instruction.local_slots();
      if (!overwritten) put_at(address.slot);
    } else if (instruction.opcode == Opcode::astore) {
      put_at(instruction.index);
    } else if (op.has(OpInfo::shuffles)) {
      for_each_shuffled_slot(op, [&](unsigned from, unsigned to) {
        if (base + from == address.slot) put_at(base + to);
      });
    }
  }
  if (instruction.opcode == Opcode::jsr) after.push_back({base, instruction.next(), instruction.target()});
  std::ranges::sort(after);
  addresses = std::move(after);
}

}  // namespace

void FrameShape::step(const ConstantPool& constants, const Code& code, const Instruction& instruction) {
  const StackEffect effect = stack_effect(constants, instruction);
  if (effect.popped > stack.size()) throw BadCode{"Operand stack underflow", instruction.bci};
  const std::size_t base = stack.size() - effect.popped;
  if (!addresses.empty() || instruction.opcode == Opcode::jsr) {
    move_addresses(addresses, instruction, code.max_locals + base);
  }

  std::array<bool, 6> pushed{effect.pushes_reference};
  if (instruction.info().has(OpInfo::shuffles)) {
    for_each_shuffled_slot(instruction.info(), [&](unsigned from, unsigned to) { pushed[to] = stack[base + from]; });
  }
  stack.resize(base);
  for (unsigned i = 0; i < effect.pushed; ++i) stack.push_back(pushed[i]);
}

}  // namespace insula::vm
