// The reachable blocks of a method, with subroutines followed exactly: a block appears once for each set of return
// addresses that it can run with, so a jsr and a ret are plain jumps. Without subroutines each appears once.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "classfile/flow/basic_blocks.h"
#include "classfile/flow/frame_shape.h"

namespace insula::vm {

class FlowGraph {
 public:
  // Takes code that meets the static constraints (JVMS 4.9.1). Throws BadCode, but never for a verified method.
  // The verifier sets `max_steps`, as copies multiply with the nesting of subroutines.
  FlowGraph(const ConstantPool& constants, const Code& code, std::size_t max_steps = SIZE_MAX);

  // The first is the method's entry.
  const std::vector<BasicBlock>& blocks() const { return blocks_; }
  // It has only the return addresses that may yet be returned to. A stack slot is a reference if so on every path.
  const FrameShape& shape_at_entry(std::uint32_t block) const { return shapes_[block]; }
  // The blocks that contain `bci`; none if it is unreachable.
  std::span<const std::uint32_t> blocks_at(Bci bci) const { return copies_[source_.index_at(bci)]; }
  bool has_subroutines() const { return source_.has_subroutines(); }
  // The work that it took to build.
  std::size_t steps() const { return steps_; }
  // The memory that it takes beyond its own size.
  std::size_t footprint() const;

 private:
  class Builder;

  BasicBlocks source_;
  std::vector<std::vector<std::uint32_t>> copies_;  // by block of source_
  std::vector<BasicBlock> blocks_;
  std::vector<FrameShape> shapes_;
  std::size_t steps_ = 0;
};

// The slots on the operand stack before each instruction, by offset; nothing where no reachable instruction starts.
std::vector<std::optional<std::uint16_t>> stack_depths(const ConstantPool& constants, const Code& code,
                                                       const FlowGraph& graph);

}  // namespace insula::vm
