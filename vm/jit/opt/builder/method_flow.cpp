#include "jit/opt/builder/method_flow.h"

#include <map>

namespace insula::vm::opt {

MethodFlow::MethodFlow(const Code& code) : code_(code), blocks_(code), liveness_(code, blocks_.all()) { find_loops(); }

void MethodFlow::find_loops() {
  std::map<Bci, Bci> ends;
  for (const BasicBlock& block : blocks_.all()) {
    for (const auto* targets : {&block.successors, &block.handlers}) {
      for (const std::uint32_t target : *targets) {
        if (const Bci header = blocks_.all()[target].begin; header <= block.begin) ends[header] = block.end;
      }
    }
  }
  for (const auto& [begin, end] : ends) loops_.push_back({begin, end});
  for (std::size_t outer = loops_.size(); outer-- > 0;) {
    LoopSpan& loop = loops_[outer];
    for (std::size_t inner = outer + 1; inner < loops_.size() && loops_[inner].begin < loop.end; ++inner) {
      loop.end = std::max(loop.end, loops_[inner].end);
    }
    for (const Instruction& instruction : Instructions{code_, loop.begin, loop.end}) {
      if (instruction.info().has(OpInfo::writes_local)) loop.assigned.insert(instruction.index);
    }
  }
}

const MethodFlow::LoopSpan* MethodFlow::loop_at(Bci header) const {
  const auto found = std::ranges::lower_bound(loops_, header, {}, &LoopSpan::begin);
  return found != loops_.end() && found->begin == header ? &*found : nullptr;
}

Type MethodFlow::local_type(Bci bci, unsigned local) const {
  std::vector<bool> is_seen(blocks_.all().size());
  std::vector<std::uint32_t> pending{blocks_.index_at(bci)};
  while (!pending.empty()) {
    const std::uint32_t index = pending.back();
    pending.pop_back();
    if (is_seen[index] || !liveness_.at_entry(index).contains(local)) continue;
    is_seen[index] = true;
    const BasicBlock& block = blocks_.all()[index];
    pending.insert(pending.end(), block.handlers.begin(), block.handlers.end());

    bool is_overwritten = false;
    for (const Instruction& instruction : Instructions{code_, block.begin, block.end}) {
      const OpInfo& op = instruction.info();
      if (!op.has(OpInfo::reads_local | OpInfo::writes_local) || local - instruction.index >= instruction.local_slots())
        continue;
      if (op.has(OpInfo::reads_local)) {
        if (instruction.index != local) return Type::none;
        return instruction.opcode == Opcode::iinc ? Type::int_ : type_with_letter(op.pushes.front());
      }
      is_overwritten = true;
      break;
    }
    if (!is_overwritten) pending.insert(pending.end(), block.successors.begin(), block.successors.end());
  }
  return Type::none;
}

}  // namespace insula::vm::opt
