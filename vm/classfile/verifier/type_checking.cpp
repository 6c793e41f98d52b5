// Verification by type checking: one pass in bytecode order, in which each stack map is a promise that every way to its
// instruction must keep.
#include <algorithm>

#include "classfile/verifier/instruction_rules.h"
#include "classfile/verifier/passes.h"
#include "classfile/verifier/stack_maps.h"

namespace insula::vm {
namespace {

class TypeChecker {
 public:
  TypeChecker(TypeSystem& types, const MethodInfo& method, const StaticConstraints& constraints)
      : types_(types),
        code_(method.code),
        constraints_(constraints),
        rules_(types, method, InstructionRules::Pass::checking),
        frame_(rules_.frame()),
        maps_(types, code_, constraints, frame_) {}

  void run() {
    auto next_map = maps_.frames().begin();
    bool is_reached = true;  // from the instruction before
    for (const Instruction& instruction : Instructions{code_}) {
      types_.move_to(instruction.bci);
      if (next_map != maps_.frames().end() && next_map->bci == instruction.bci) {
        if (is_reached) check_fit(*next_map, frame_.stack);
        adopt(*next_map++);
      } else if (!is_reached) {
        refuse("Expecting a stack map frame");
      }
      check(instruction);
      is_reached = !instruction.info().has(OpInfo::ends_flow);
    }
    if (is_reached) refuse("Control falls off the end of the code");
  }

 private:
  void check(const Instruction& instruction) {
    constraints_.check_operands(instruction);
    if (code_.handler_count == 0) {
      rules_.apply(instruction);
    } else {
      apply_under_handlers(instruction);
    }
    for_each_target(code_, instruction, [&](Bci target) { check_fit(maps_.frame_at(target), frame_.stack); });
  }

  // A handler that has seen these locals need not see them again.
  void apply_under_handlers(const Instruction& instruction) {
    if (locals_changed_ || constraints_.starts_guarded_range(offset_of(instruction.bci)))
      check_handlers(instruction.bci);
    const bool was_uninitialized = frame_.this_is_uninitialized;
    rules_.apply(instruction);
    locals_changed_ = instruction.info().has(OpInfo::writes_local);
    if (rules_.calls_constructor(instruction)) {
      // A constructor that throws leaves its object half made, which no handler may take for either state.
      const ScopedValue still_uninitialized{frame_.this_is_uninitialized, was_uninitialized};
      check_handlers(instruction.bci);
      locals_changed_ = true;
    }
  }

  void check_handlers(Bci bci) {
    types_.spend(code_.handler_count);
    for (unsigned i = 0; i < code_.handler_count; ++i) {
      const ExceptionHandler entry = code_.handler(i);
      if (bci < entry.start || bci >= entry.end) continue;
      const Type caught = types_.caught_by(entry);
      check_fit(maps_.frame_at(entry.handler), {&caught, 1});
    }
  }

  // Whether the present locals and `stack` are assignable to `map` (JVMS 4.10.1.4).
  void check_fit(const StackMaps::Frame& map, std::span<const Type> stack) {
    types_.spend(1 + map.locals.size + map.stack.size);
    if (stack.size() != map.stack.size) {
      refuse("The stack has {} slots, but {} in the stack map frame at offset {}", stack.size(), map.stack.size,
             offset_of(map.bci));
    }
    const auto check_slot = [&](std::string_view place, std::size_t index, Type found, Type promised) {
      if (types_.assume_assignable(found, promised)) return;
      refuse("{} {} holds {}, but {} in the stack map frame at offset {}", place, index, types_.describe(found),
             types_.describe(promised), offset_of(map.bci));
    };
    const std::span<const Type> locals = maps_.slots(map.locals);
    for (std::size_t i = 0; i < locals.size(); ++i) check_slot("Local", i, frame_.local(i), locals[i]);
    for (std::size_t i = 0; i < stack.size(); ++i) check_slot("Stack slot", i, stack[i], maps_.slots(map.stack)[i]);
    if (frame_.this_is_uninitialized && !map.this_is_uninitialized) {
      refuse("The stack map frame at offset {} forgets that this is uninitialized", offset_of(map.bci));
    }
  }

  void adopt(const StackMaps::Frame& map) {
    types_.spend(map.locals.size + map.stack.size);
    frame_.locals.assign(maps_.slots(map.locals).begin(), maps_.slots(map.locals).end());
    frame_.stack.assign(maps_.slots(map.stack).begin(), maps_.slots(map.stack).end());
    frame_.this_is_uninitialized = map.this_is_uninitialized;
    locals_changed_ = true;
  }

  TypeSystem& types_;
  const Code& code_;
  const StaticConstraints& constraints_;
  InstructionRules rules_;
  TypeFrame& frame_;
  StackMaps maps_;
  bool locals_changed_ = true;
};

}  // namespace

void check_types(TypeSystem& types, const MethodInfo& method) {
  const StaticConstraints constraints{types, method.code};
  constraints.check_variable_table();
  TypeChecker{types, method, constraints}.run();
}

}  // namespace insula::vm
