#include "classfile/flow/liveness.h"

#include <numeric>

namespace insula::vm {

Liveness::Liveness(const Code& code, std::span<const BasicBlock> blocks, Of reads)
    : code_(code), blocks_(blocks), reads_(reads), at_entry_(blocks.size()) {
  std::vector<LocalSet> written(blocks.size());
  std::vector<std::vector<std::uint32_t>> predecessors(blocks.size());
  for (std::uint32_t index = 0; index < blocks.size(); ++index) {
    const BasicBlock& block = blocks[index];
    Accesses own = accesses(block.begin, block.end);
    at_entry_[index] = std::move(own.read);
    written[index] = std::move(own.written);
    for (const std::uint32_t next : block.successors) predecessors[next].push_back(index);
    for (const std::uint32_t handler : block.handlers) predecessors[handler].push_back(index);
  }

  std::vector<std::uint32_t> pending(blocks.size());
  std::iota(pending.begin(), pending.end(), 0);
  std::vector<bool> is_pending(blocks.size(), true);
  while (!pending.empty()) {
    const std::uint32_t index = pending.back();
    pending.pop_back();
    is_pending[index] = false;
    if (!add_from_exits(index, written[index], at_entry_[index])) continue;
    for (const std::uint32_t previous : predecessors[index]) {
      if (!is_pending[previous]) pending.push_back(previous);
      is_pending[previous] = true;
    }
  }
}

LocalSet Liveness::before(std::uint32_t block, Bci bci) const {
  Accesses rest = accesses(bci, blocks_[block].end);
  add_from_exits(block, rest.written, rest.read);
  return std::move(rest.read);
}

Liveness::Accesses Liveness::accesses(Bci begin, Bci end) const {
  Accesses result;
  for (const Instruction& instruction : Instructions{code_, begin, end}) {
    const OpInfo& op = instruction.info();
    if (!op.has(OpInfo::reads_local | OpInfo::writes_local)) continue;
    const bool reads = reads_ == Of::everything
                           ? op.has(OpInfo::reads_local)
                           : instruction.opcode == (reads_ == Of::references ? Opcode::aload : Opcode::ret);
    for (unsigned local = instruction.index; local < instruction.index + instruction.local_slots(); ++local) {
      if (reads && !result.written.contains(local)) result.read.insert(local);
      if (op.has(OpInfo::writes_local)) result.written.insert(local);
    }
  }
  return result;
}

bool Liveness::add_from_exits(std::uint32_t block, const LocalSet& written, LocalSet& live) const {
  bool grew = false;
  for (const std::uint32_t next : blocks_[block].successors) grew |= live.insert_all(at_entry_[next], written);
  for (const std::uint32_t handler : blocks_[block].handlers) grew |= live.insert_all(at_entry_[handler]);
  return grew;
}

}  // namespace insula::vm
