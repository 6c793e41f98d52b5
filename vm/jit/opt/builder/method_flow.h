#pragma once

#include <vector>

#include "classfile/flow/liveness.h"
#include "jit/opt/ir/node.h"

namespace insula::vm::opt {

// What the parser must know of a method's bytecode before it gets there.
class MethodFlow : Immovable {
 public:
  // From the target of backward edges to the last of their sources. Two spans are apart, or one holds the other.
  struct LoopSpan {
    Bci begin;
    Bci end;
    LocalSet assigned;
  };

  explicit MethodFlow(const Code& code);

  bool has_subroutines() const { return blocks_.has_subroutines(); }
  bool has_loops() const { return !loops_.empty(); }
  const LoopSpan* loop_at(Bci header) const;
  // Just before the instruction.
  LocalSet live_locals(Bci bci) const { return liveness_.before(blocks_.index_at(bci), bci); }
  // Of a local at the start of a block, as its next read tells; none if there is no such read.
  Type local_type(Bci bci, unsigned local) const;

 private:
  void find_loops();

  const Code& code_;
  BasicBlocks blocks_;
  Liveness liveness_;
  std::vector<LoopSpan> loops_;  // by their beginnings
};

// By the letter that opcodes.def uses.
constexpr Type type_with_letter(char letter) { return letter == 'A' ? Type::ref : type_of(kind_of({&letter, 1})); }

}  // namespace insula::vm::opt
