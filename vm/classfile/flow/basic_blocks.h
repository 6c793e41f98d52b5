#pragma once

#include <cstdint>
#include <vector>

#include "classfile/bytecode.h"

namespace insula::vm {

// A run of instructions that is entered only at its top and lies under the same exception handlers throughout.
struct BasicBlock {
  Bci begin;
  Bci last;  // its last instruction
  Bci end;
  // Indexes of blocks, each once and in bytecode order.
  std::vector<std::uint32_t> successors;
  std::vector<std::uint32_t> handlers;
};

// A method's blocks in bytecode order, the unreachable ones too. A jsr leads both to its subroutine and to the next
// instruction, and a ret nowhere; FlowGraph follows them exactly.
class BasicBlocks {
 public:
  explicit BasicBlocks(const Code& code);

  const std::vector<BasicBlock>& all() const { return blocks_; }
  // Of the block that contains `bci`.
  std::uint32_t index_at(Bci bci) const;
  // Whether there is a jsr or a ret. If so, every store to a local ends its block.
  bool has_subroutines() const { return has_subroutines_; }

 private:
  std::vector<bool> find_starts(const Code& code);
  void link(const Code& code);

  std::vector<BasicBlock> blocks_;
  bool has_subroutines_ = false;
};

}  // namespace insula::vm
