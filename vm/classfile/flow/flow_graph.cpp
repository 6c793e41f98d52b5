#include "classfile/flow/flow_graph.h"

#include <algorithm>
#include <map>

#include "classfile/flow/liveness.h"

namespace insula::vm {

class FlowGraph::Builder {
 public:
  Builder(FlowGraph& graph, const ConstantPool& constants, const Code& code, std::size_t max_steps)
      : graph_(graph), constants_(constants), code_(code), source_(graph.source_), max_steps_(max_steps) {
    if (source_.has_subroutines()) returns_.emplace(code, source_.all(), Liveness::Of::return_addresses);
  }

  void run() {
    enter(0, {});
    while (!pending_.empty()) {
      const std::uint32_t block = pending_.back();
      pending_.pop_back();
      is_pending_[block] = false;
      follow(block);
    }
  }

 private:
  void follow(std::uint32_t block) {
    FrameShape shape = graph_.shapes_[block];
    const BasicBlock& original = source_.all()[source_.index_at(graph_.blocks_[block].begin)];

    FrameShape thrown{{true}, shape.addresses};
    std::erase_if(thrown.addresses, [&](const ReturnAddress& address) { return address.slot >= code_.max_locals; });
    std::vector<std::uint32_t> handlers;
    handlers.reserve(original.handlers.size());
    for (const std::uint32_t handler : original.handlers) handlers.push_back(enter(handler, thrown));
    graph_.blocks_[block].handlers = std::move(handlers);

    for (const Instruction& instruction : Instructions{code_, original.begin, original.end}) {
      spend(1 + shape.addresses.size());
      if (instruction.info().has(OpInfo::invokes)) spend(constants_.member(instruction.index).descriptor.size() / 64);
      shape.step(constants_, code_, instruction);
    }
    std::vector<std::uint32_t> successors = leave(original, std::move(shape));
    graph_.blocks_[block].successors = std::move(successors);
  }

  std::vector<std::uint32_t> leave(const BasicBlock& original, FrameShape shape) {
    const Instruction last = decode(code_, original.last);
    if (last.opcode == Opcode::jsr) {
      const std::uint32_t entry = enter(source_.index_at(last.target()), shape);
      if (std::ranges::count(graph_.shapes_[entry].addresses, last.target(), &ReturnAddress::subroutine) > 1) {
        throw BadCode{"A subroutine calls itself", last.bci};
      }
      return {entry};
    }
    if (last.opcode == Opcode::ret) {
      const auto address = std::ranges::find(shape.addresses, last.index, &ReturnAddress::slot);
      if (address == shape.addresses.end()) throw BadCode{"The local holds no return address", last.bci};
      const Bci target = address->target;
      check_within_code(target, last);
      std::erase_if(shape.addresses, [&](const ReturnAddress& used) { return used.target == target; });  // JVMS 4.9.2
      return {enter(source_.index_at(target), shape)};
    }
    if (!last.info().has(OpInfo::ends_flow)) check_within_code(last.next(), last);
    std::vector<std::uint32_t> successors;
    successors.reserve(original.successors.size());
    for (const std::uint32_t next : original.successors) successors.push_back(enter(next, shape));
    return successors;
  }

  void check_within_code(Bci bci, const Instruction& from) const {
    if (offset_of(bci) >= code_.length) throw BadCode{"Control falls off the end of the code", from.bci};
  }

  // Gives the copy of block `original` that runs with the return addresses of `shape`.
  std::uint32_t enter(std::uint32_t original, const FrameShape& shape) {
    spend(1 + shape.stack.size());
    const BasicBlock& place = source_.all()[original];
    std::vector<std::uint32_t>& copies = graph_.copies_[original];
    if (!copies.empty() && graph_.shapes_[copies.front()].stack.size() != shape.stack.size()) {
      throw BadCode{"Paths meet with stacks of different depths", place.begin};
    }

    std::uint32_t copy = graph_.blocks_.size();
    std::vector<ReturnAddress> addresses;
    if (returns_) {
      addresses = addresses_in_use(original, shape.addresses);
      copy = by_addresses_.try_emplace({original, addresses}, copy).first->second;
    } else if (!copies.empty()) {
      copy = copies.front();
    }

    if (copy == graph_.blocks_.size()) {
      spend(16);  // for the memory
      copies.push_back(copy);
      graph_.blocks_.push_back({place.begin, place.last, place.end});
      graph_.shapes_.push_back({shape.stack, std::move(addresses)});
      is_pending_.push_back(false);
      schedule(copy);
    }
    std::vector<bool>& stack = graph_.shapes_[copy].stack;
    for (std::size_t slot = 0; slot < stack.size(); ++slot) {
      if (!stack[slot] || shape.stack[slot]) continue;
      stack[slot] = false;
      schedule(copy);
    }
    return copy;
  }

  // Keeping stale addresses would multiply the copies. One is in use if it lies on the stack, or if a ret can read it
  // from here or from the target of another that is in use.
  std::vector<ReturnAddress> addresses_in_use(std::uint32_t original, const std::vector<ReturnAddress>& addresses) {
    LocalSet wanted = returns_->at_entry(original);
    std::vector<ReturnAddress> kept;
    for (std::size_t before = SIZE_MAX; kept.size() != before;) {
      before = kept.size();
      kept.clear();
      spend(addresses.size() * (1 + code_.max_locals / 64));
      for (const ReturnAddress& address : addresses) {
        if (address.slot < code_.max_locals && !wanted.contains(address.slot)) continue;
        kept.push_back(address);
        wanted.insert_all(returns_->at_entry(source_.index_at(address.target)));
      }
    }
    return kept;
  }

  void schedule(std::uint32_t block) {
    if (!is_pending_[block]) pending_.push_back(block);
    is_pending_[block] = true;
  }

  void spend(std::size_t steps) {
    graph_.steps_ += steps;
    if (graph_.steps_ > max_steps_) throw BadCode{"The method's control flow is too complex to follow"};
  }

  FlowGraph& graph_;
  const ConstantPool& constants_;
  const Code& code_;
  const BasicBlocks& source_;
  std::size_t max_steps_;
  std::optional<Liveness> returns_;  // only if there are subroutines
  std::map<std::pair<std::uint32_t, std::vector<ReturnAddress>>, std::uint32_t> by_addresses_;
  std::vector<std::uint32_t> pending_;
  std::vector<bool> is_pending_;
};

FlowGraph::FlowGraph(const ConstantPool& constants, const Code& code, std::size_t max_steps)
    : source_(code), copies_(source_.all().size()) {
  Builder{*this, constants, code, max_steps}.run();
}

std::size_t FlowGraph::footprint() const {
  std::size_t total = bytes_in(source_.all(), copies_, blocks_, shapes_);
  for (const std::vector<BasicBlock>* blocks : {&source_.all(), &blocks_}) {
    for (const BasicBlock& block : *blocks) total += bytes_in(block.successors, block.handlers);
  }
  return total + blocks_.size() * sizeof(std::uint32_t);
}

std::vector<std::optional<std::uint16_t>> stack_depths(const ConstantPool& constants, const Code& code,
                                                       const FlowGraph& graph) {
  std::vector<std::optional<std::uint16_t>> depths(code.length);
  for (std::uint32_t index = 0; index < graph.blocks().size(); ++index) {
    const BasicBlock& block = graph.blocks()[index];
    unsigned depth = graph.shape_at_entry(index).stack.size();
    for (const Instruction& instruction : Instructions{code, block.begin, block.end}) {
      depths[offset_of(instruction.bci)] = depth;
      const StackEffect effect = stack_effect(constants, instruction);
      depth += effect.pushed - effect.popped;
    }
  }
  return depths;
}

}  // namespace insula::vm
