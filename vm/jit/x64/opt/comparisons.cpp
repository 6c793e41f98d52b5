// The tests of guards, branches and selects.
#include "jit/x64/dispatch.h"
#include "jit/x64/opt/emitter.h"

namespace insula::vm::opt {
namespace {

bool tests_subtype(const Node& node) { return node.input(0)->is_fused && node.input(0)->is(Op::is_subtype); }

}  // namespace

void Emitter::compare(const Node& node) {
  const Node* a = node.input(0);
  const Node* b = node.input(1);
  if (a->is_fused && a->is(Op::and_)) {
    const Reg bits = gpr(a->input(0));
    const Node* mask = a->input(1);
    if (!mask->is_constant()) return with_operand(mask, [&](const Xbyak::Operand& operand) { test(operand, bits); });
    return with_immediate(
        mask, [&](std::uint32_t immediate) { test(immediate <= INT8_MAX ? Reg{bits.cvt8()} : bits, immediate); });
  }
  with_operand(a, [&](const Xbyak::Operand& left) {
    if (b->is_constant(0) && left.isREG()) return test(left, gpr(a));
    if (b->has(trait::floating)) return with_immediate(b, [&](std::uint32_t right) { cmp(left, right); });
    with_operand(b, [&](const Xbyak::Operand& right) { cmp(left, right); });
  });
}

void Emitter::jump_if(const Node& node, bool holds, const Label& target) {
  const Test test = holds ? Test::of(node) : Test::of(node).negated();
  if (is_floating_point(test.a->type)) return jump_if_floating_point(test, target);
  if (tests_subtype(node)) return jump_if_subtype(*test.a, test.condition == Condition::ne, target);
  compare(node);
  jump_if(test.condition, target);
}

void Emitter::jump_if(Condition condition, const Label& target) {
  using Jump = void (CodeGenerator::*)(const Label&, LabelType);
  constexpr Jump jumps[] = {&Emitter::je,  &Emitter::jne, &Emitter::jl,  &Emitter::jge, &Emitter::jg,
                            &Emitter::jle, &Emitter::jb,  &Emitter::jae, &Emitter::ja,  &Emitter::jbe};
  (this->*jumps[static_cast<int>(condition)])(target, T_AUTO);
}

void Emitter::jump_if_floating_point(const Test& test, const Label& target) {
  using enum Condition;
  // The flags tell "greater" and "less or unordered"; the other two orders take the operands swapped.
  const Condition condition = test.condition;
  if (condition == lt || condition == le || condition == above || condition == above_eq)
    return jump_if_floating_point(test.mirrored(), target);
  compare_floating_point(test.a, test.b);
  if (condition == eq) {
    Label unordered;
    jp(unordered, T_SHORT);
    je(target);
    return L(unordered);
  }
  if (condition == ne) jp(target);
  jump_if(condition == gt || condition == ge ? toggle_unordered(condition) : condition, target);
}

void Emitter::jump_if_subtype(const Node& node, bool is_subtype, const Label& target) {
  const Node* super = node.input(1);
  const Reg64 klass = node.input(0)->is_fused ? rax : gpr64(node.input(0));
  if (node.input(0)->is_fused) mov(eax, memory_at(*node.input(0)));
  if (super->is(Op::class_id) && super->klass->in_display) {
    cmp(dword[klass + offsetof(Class, display) + sizeof(ClassId) * super->klass->depth],
        static_cast<std::uint32_t>(super->klass->id()));
    return jump_if(is_subtype ? Condition::eq : Condition::ne, target);
  }
  Label is_not;
  const Label& otherwise = is_subtype ? is_not : target;
  if (super->is(Op::class_id) && super->klass->is_interface() && node.input(0)->is_fused) {
    // An object's class is never the interface itself.
    jit::find_interface_table(*this, reg(temporary_register), klass, static_cast<std::uint32_t>(super->klass->id()),
                              otherwise);
  } else if (super->is(Op::class_id)) {
    jump_unless_subtype(klass, *super->klass, reg(temporary_register), otherwise);
  } else {
    jump_unless_subtype(klass, gpr64(super), reg(temporary_register), otherwise);
  }
  if (is_subtype) jmp(target);
  L(is_not);
}

void Emitter::emit_is_subtype(const Node& node) {
  Label is_not;
  Label done;
  jump_if_subtype(node, false, is_not);
  mov(result_gpr(), 1);
  jmp(done, T_SHORT);
  L(is_not);
  xor_(result_gpr(), result_gpr());
  L(done);
}

void Emitter::emit_select(const Node& node) {
  const Node* if_true = node.input(2);
  const Node* if_false = node.input(3);
  if (is_floating_point(node.input(0)->type) || tests_subtype(node)) {
    Label fails;
    Label done;
    jump_if(node, false, fails);
    move(result(), if_true);
    jmp(done, T_SHORT);
    L(fails);
    move(result(), if_false);
    return L(done);
  }

  compare(node);
  Condition condition = node.condition;
  if (if_true->is_constant(0) || place_of(if_true) == result()) {
    std::swap(if_true, if_false);
    condition = negated_for_integers(condition);
  }
  if (if_true->is_constant(1) && if_false->is_constant(0)) {
    using Set = void (CodeGenerator::*)(const Xbyak::Operand&);
    constexpr Set sets[] = {&Emitter::sete,  &Emitter::setne, &Emitter::setl,  &Emitter::setge, &Emitter::setg,
                            &Emitter::setle, &Emitter::setb,  &Emitter::setae, &Emitter::seta,  &Emitter::setbe};
    (this->*sets[static_cast<int>(condition)])(al);
    return movzx(result_gpr().cvt32(), al);
  }
  const bool stays = place_of(if_true).is_gpr() && place_of(if_true) != result();
  const Place source = stays ? place_of(if_true) : Place::in(jit::Gpr::rax);
  move(source, if_true);
  move(result(), if_false);
  using Cmov = void (CodeGenerator::*)(const Reg&, const Xbyak::Operand&);
  constexpr Cmov moves[] = {&Emitter::cmove,  &Emitter::cmovne, &Emitter::cmovl,  &Emitter::cmovge, &Emitter::cmovg,
                            &Emitter::cmovle, &Emitter::cmovb,  &Emitter::cmovae, &Emitter::cmova,  &Emitter::cmovbe};
  (this->*moves[static_cast<int>(condition)])(result_gpr(), sized(source.index, node.type));
}

}  // namespace insula::vm::opt
