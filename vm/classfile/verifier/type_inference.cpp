// Verification by type inference: frames flow along a FlowGraph until none changes.
//
// The textbook algorithm merges two classes into their common superclass, which needs a loader, and gives a subroutine
// one frame, which needs to track the locals it touches. Here differing classes merge into a set, each member of which
// must suit every use, and the graph has a copy of a subroutine for each caller.
#include <algorithm>
#include <set>

#include "classfile/flow/flow_graph.h"
#include "classfile/verifier/instruction_rules.h"
#include "classfile/verifier/passes.h"
#include "classfile/verifier/static_constraints.h"

namespace insula::vm {
namespace {

class TypeInference {
 public:
  TypeInference(TypeSystem& types, const MethodInfo& method)
      : types_(types),
        code_(method.code),
        graph_(types.image().constants, code_, verifier_limits::flow_steps),
        rules_(types, method, InstructionRules::Pass::inference),
        frame_(rules_.frame()),
        entries_(graph_.blocks().size()) {
    types.spend(graph_.steps());
  }

  void run() {
    flow_into(0, frame_.stack);
    while (!pending_.empty()) follow(pending_.extract(pending_.begin()).value().second);
  }

 private:
  struct Catcher {
    std::uint32_t block;
    Type caught;
  };

  void follow(std::uint32_t index) {
    const BasicBlock& block = graph_.blocks()[index];
    frame_ = *entries_[index];
    types_.spend(frame_.locals.size() + frame_.stack.size() + offset_of(block.end) - offset_of(block.begin));
    const std::vector<Catcher> catchers = catchers_of(block);
    const auto flow_into_handlers = [&] {
      for (const Catcher& catcher : catchers) flow_into(catcher.block, {&catcher.caught, 1});
    };

    bool locals_changed = true;
    for (const Instruction& instruction : Instructions{code_, block.begin, block.end}) {
      types_.move_to(instruction.bci);
      if (locals_changed) flow_into_handlers();
      const bool was_uninitialized = frame_.this_is_uninitialized;
      rules_.apply(instruction);
      locals_changed = instruction.info().has(OpInfo::writes_local) || instruction.opcode == Opcode::new_;
      if (rules_.calls_constructor(instruction)) {
        const ScopedValue still_uninitialized{frame_.this_is_uninitialized, was_uninitialized};  // if it throws
        flow_into_handlers();
      }
    }
    for (const std::uint32_t next : block.successors) flow_into(next, frame_.stack);
  }

  std::vector<Catcher> catchers_of(const BasicBlock& block) {
    std::vector<Catcher> catchers;
    if (block.handlers.empty()) return catchers;
    if (code_.max_stack == 0) refuse("The operand stack has no room for an exception");
    types_.spend(code_.handler_count);
    const auto begin_of = [&](std::uint32_t handler) { return graph_.blocks()[handler].begin; };
    for (unsigned i = 0; i < code_.handler_count; ++i) {
      const ExceptionHandler entry = code_.handler(i);
      if (block.begin < entry.start || block.begin >= entry.end) continue;
      catchers.push_back(
          {*std::ranges::lower_bound(block.handlers, entry.handler, {}, begin_of), types_.caught_by(entry)});
    }
    return catchers;
  }

  // Merges the present locals and `stack` into the frame at the entry of `block`. The graph has matched their depths.
  void flow_into(std::uint32_t block, std::span<const Type> stack) {
    std::optional<TypeFrame>& entry = entries_[block];
    bool changed = !entry;
    if (!entry) {
      types_.store(frame_.locals.size() + stack.size());
      entry = {frame_.locals, {stack.begin(), stack.end()}, frame_.this_is_uninitialized};
    } else {
      types_.spend(1 + entry->locals.size() + stack.size());
      const auto widen = [&](Type& known, Type arriving) {
        const Type merged = types_.merge(known, arriving);
        changed |= std::exchange(known, merged) != merged;
      };
      for (std::size_t i = 0; i < entry->locals.size(); ++i) widen(entry->locals[i], frame_.local(i));
      for (std::size_t i = 0; i < stack.size(); ++i) {
        widen(entry->stack[i], stack[i]);
        if (entry->stack[i] == Type{}) refuse("Paths meet with different types in stack slot {}", i);
      }
      if (frame_.this_is_uninitialized) changed |= !std::exchange(entry->this_is_uninitialized, true);
    }
    if (changed) pending_.emplace(graph_.blocks()[block].begin, block);
  }

  TypeSystem& types_;
  const Code& code_;
  FlowGraph graph_;
  InstructionRules rules_;
  TypeFrame& frame_;
  std::vector<std::optional<TypeFrame>> entries_;    // by block
  std::set<std::pair<Bci, std::uint32_t>> pending_;  // bytecode order reaches most blocks after all their predecessors
};

}  // namespace

void infer_types(TypeSystem& types, const MethodInfo& method) {
  const StaticConstraints constraints{types, method.code};
  for (const Instruction& instruction : Instructions{method.code}) {
    types.move_to(instruction.bci);
    constraints.check_operands(instruction);
  }
  types.move_to(std::nullopt);
  TypeInference{types, method}.run();
}

}  // namespace insula::vm
