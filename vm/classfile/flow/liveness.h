// A local is live where some path reads it before writing it. Any instruction may throw, as a thread can be stopped
// anywhere, so what a handler reads is live throughout its range.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "classfile/flow/basic_blocks.h"
#include "classfile/flow/local_set.h"

namespace insula::vm {

class Liveness {
 public:
  // Which reads count. In verified code, a local that is live for `references` holds one.
  enum class Of : std::uint8_t { everything, references, return_addresses };

  // `blocks` are a FlowGraph's, or those of BasicBlocks if it has no subroutines. They and `code` must outlive this.
  Liveness(const Code& code, std::span<const BasicBlock> blocks, Of reads = Of::everything);

  // A long or a double counts with both of its slots.
  const LocalSet& at_entry(std::uint32_t block) const { return at_entry_[block]; }
  // Just before the instruction at `bci`, which lies in `block`. Takes time in proportion to the block.
  LocalSet before(std::uint32_t block, Bci bci) const;

 private:
  struct Accesses {
    LocalSet read;  // before being written
    LocalSet written;
  };

  Accesses accesses(Bci begin, Bci end) const;
  bool add_from_exits(std::uint32_t block, const LocalSet& written, LocalSet& live) const;

  const Code& code_;
  std::span<const BasicBlock> blocks_;
  Of reads_;
  std::vector<LocalSet> at_entry_;
};

}  // namespace insula::vm
