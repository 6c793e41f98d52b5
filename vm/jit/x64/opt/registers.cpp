#include "jit/x64/opt/registers.h"

#include "jit/opt/ir/kernel.h"
#include "jit/opt/target.h"
#include "jit/x64/opt/lowering.h"

namespace insula::vm::opt {
namespace {

using jit::Gpr;

constexpr RegisterSet set_of(std::initializer_list<Gpr> gprs) {
  RegisterSet set = 0;
  for (const Gpr gpr : gprs) set |= only(register_of(gpr));
  return set;
}

constexpr RegisterSet general_registers = 0xffff & ~set_of({Gpr::rax, Gpr::rsp, Gpr::rbp, jit::thread_register});
constexpr RegisterSet floating_point_registers = 0x7fff << first_xmm;
constexpr RegisterSet kept_by_c = set_of({Gpr::rbx, Gpr::r12, Gpr::r13, Gpr::r14});

Register argument_register(Type type, std::size_t slot) {
  return slot < jit::argument_registers.size() && !is_floating_point(type) ? register_of(jit::argument_registers[slot])
                                                                           : no_register;
}

// The display answers in one comparison; anything else takes a search.
bool searches_supertypes(const Node& node) {
  return node.is(Op::is_subtype) && !(node.input(1)->is(Op::class_id) && node.input(1)->klass->in_display);
}

}  // namespace

RegisterSet registers_for(Type type) { return is_floating_point(type) ? floating_point_registers : general_registers; }

RegisterSet quiet_registers() { return kept_by_c; }

void for_each_operand(const Node& node, FunctionRef<void(const OperandUse&)> visit) {
  if (node.has(trait::calls)) {
    return for_each_argument(node, [&](Node* argument, unsigned slot) {
      if (!argument->has(trait::floating)) visit({argument, false, argument_register(argument->type, slot)});
    });
  }
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    Node* input = node.input(i);
    if (input->is_fused) {
      for_each_operand(*input, visit);
    } else if (!input->has(trait::floating)) {
      visit({input, needs_register(node, i)});
    }
  }
}

Demands demands_of(const Node& node) {
  constexpr RegisterSet all = general_registers | floating_point_registers;
  if (searches_supertypes(node.has(trait::tests) && node.input(0)->is_fused ? *node.input(0) : node)) {
    return {.temporaries = set_of({temporary_register})};
  }
  switch (node.op) {
    case Op::parameter:
      return {.result_hint = argument_register(node.type, node.immediate)};
    case Op::div:
    case Op::rem:
    case Op::mul_high:
      return {.temporaries = is_floating_point(node.type) ? 0 : set_of({Gpr::rdx})};
    case Op::shl:
    case Op::shr:
    case Op::ushr:
    case Op::rotl: {
      const bool is_free = node.input(1)->is_constant() || (cpu_features().has_flexible_shifts && !node.is(Op::rotl));
      return {.temporaries = is_free ? 0 : set_of({Gpr::rcx})};
    }
    case Op::exchange:
    case Op::fetch_add:
    case Op::compare_exchange:
    case Op::new_instance_of:
      return {.writes_result_early = true};
    case Op::new_array:
      return {.temporaries = node.input(0)->is(Op::class_id) ? 0 : set_of({Gpr::rcx}), .writes_result_early = true};
    case Op::lock:
    case Op::unlock:
      return {.temporaries = set_of({temporary_register})};
    case Op::lanewise: {
      RegisterSet used = floating_point_registers | set_of({temporary_register});
      for (std::size_t i = 0; i < node.kernel->streams.size(); ++i) used |= set_of({jit::argument_registers[i]});
      return {.temporaries = used};
    }
    case Op::call:
      return {.destroyed = all};
    case Op::call_routine:
      return {.destroyed = all & ~kept_by_c};
    default:
      return {};
  }
}

}  // namespace insula::vm::opt
