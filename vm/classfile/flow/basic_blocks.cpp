#include "classfile/flow/basic_blocks.h"

#include <algorithm>

namespace insula::vm {
namespace {

void drop_repeats(std::vector<std::uint32_t>& indexes) {
  std::ranges::sort(indexes);
  indexes.erase(std::unique(indexes.begin(), indexes.end()), indexes.end());
}

}  // namespace

BasicBlocks::BasicBlocks(const Code& code) {
  const std::vector<bool> starts = find_starts(code);
  for (const Instruction& instruction : Instructions{code}) {
    if (starts[offset_of(instruction.bci)]) blocks_.push_back({.begin = instruction.bci});
    blocks_.back().last = instruction.bci;
    blocks_.back().end = instruction.next();
  }
  link(code);
}

std::uint32_t BasicBlocks::index_at(Bci bci) const {
  return std::ranges::upper_bound(blocks_, bci, {}, &BasicBlock::begin) - blocks_.begin() - 1;
}

std::vector<bool> BasicBlocks::find_starts(const Code& code) {
  std::vector<bool> starts(code.length + 1);
  const auto start_at = [&](Bci bci) { starts[offset_of(bci)] = true; };
  start_at(Bci{0});
  for (const Instruction& instruction : Instructions{code}) {
    for_each_target(code, instruction, start_at);
    if (instruction.info().has(OpInfo::branches | OpInfo::ends_flow)) start_at(instruction.next());
    has_subroutines_ |= instruction.opcode == Opcode::jsr || instruction.opcode == Opcode::ret;
  }
  for (unsigned i = 0; i < code.handler_count; ++i) {
    const ExceptionHandler entry = code.handler(i);
    for (const Bci bci : {entry.start, entry.end, entry.handler}) start_at(bci);
  }
  // This way the handlers of a block see the same return addresses from all of its instructions.
  if (has_subroutines_) {
    for (const Instruction& instruction : Instructions{code}) {
      if (instruction.info().has(OpInfo::writes_local)) start_at(instruction.next());
    }
  }
  return starts;
}

void BasicBlocks::link(const Code& code) {
  for (unsigned i = 0; i < code.handler_count; ++i) {
    const ExceptionHandler entry = code.handler(i);
    const std::uint32_t handler = index_at(entry.handler);
    for (std::size_t at = index_at(entry.start); at < blocks_.size() && blocks_[at].begin < entry.end; ++at) {
      blocks_[at].handlers.push_back(handler);
    }
  }
  for (std::uint32_t index = 0; index < blocks_.size(); ++index) {
    BasicBlock& block = blocks_[index];
    const Instruction last = decode(code, block.last);
    for_each_target(code, last, [&](Bci target) { block.successors.push_back(index_at(target)); });
    const bool goes_on = !last.info().has(OpInfo::ends_flow) || last.opcode == Opcode::jsr;
    if (goes_on && index + 1 < blocks_.size()) block.successors.push_back(index + 1);
    drop_repeats(block.successors);
    drop_repeats(block.handlers);
  }
}

}  // namespace insula::vm
