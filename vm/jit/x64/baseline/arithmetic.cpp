#include "jit/x64/baseline/compiler.h"

namespace insula::vm::jit {
namespace {

// `type` is a letter of an OpInfo's `pops` or `pushes`.
bool is_wide_type(char type) { return type == 'J' || type == 'D'; }
unsigned slots_of_type(char type) { return is_wide_type(type) ? 2 : 1; }
Xbyak::Reg32e sized(const Xbyak::Reg64& gpr, char type) {
  return Xbyak::Reg32e{gpr.getIdx(), is_wide_type(type) ? 64 : 32};
}

}  // namespace

void BaselineCompiler::integer_operation() {
  const OpInfo& op = instruction_.info();
  free_accumulator(op.popped_slots);
  load(rcx, slots_of_type(op.pops[1]) - 1);
  load(rax, op.popped_slots - 1);
  const Xbyak::Reg32e left = sized(rax, op.pops[0]);
  const Xbyak::Reg32e right = sized(rcx, op.pops[0]);
  switch (instruction_.opcode + (is_wide_type(op.pops[0]) ? -1 : 0)) {
    case Opcode::iadd:
      add(left, right);
      break;
    case Opcode::isub:
      sub(left, right);
      break;
    case Opcode::imul:
      imul(left, right);
      break;
    case Opcode::ishl:
      shl(left, cl);
      break;
    case Opcode::ishr:
      sar(left, cl);
      break;
    case Opcode::iushr:
      shr(left, cl);
      break;
    case Opcode::iand:
      and_(left, right);
      break;
    case Opcode::ior:
      or_(left, right);
      break;
    default:
      xor_(left, right);
  }
  replace(op.popped_slots, op.pushed_slots);
}

void BaselineCompiler::divide() {
  const OpInfo& op = instruction_.info();
  const char type = op.pops[0];
  const Xbyak::Reg32e divisor = sized(rcx, type);
  const Label& slow = begin_check(op.popped_slots).entry;
  load(rcx, op.pushed_slots - 1);
  test(divisor, divisor);
  jz(slow);
  end_stop();

  // MIN_VALUE / -1 would trap, so both are negated.
  Label ordinary;
  load(rax, op.popped_slots - 1);
  cmp(divisor, -1);
  jne(ordinary, T_SHORT);
  neg(rax);
  neg(divisor);
  L(ordinary);
  is_wide_type(type) ? cqo() : cdq();
  idiv(divisor);
  if (instruction_.opcode >= Opcode::irem) mov(rax, rdx);
  replace(op.popped_slots, op.pushed_slots);
}

void BaselineCompiler::floating_operation() {
  const OpInfo& op = instruction_.info();
  if (instruction_.opcode >= Opcode::frem) return leave_to_slow_path(op.popped_slots, op.pushed_slots);
  const bool is_double = op.pushed_slots == 2;
  free_accumulator(op.popped_slots);
  load(rcx, op.pushed_slots - 1);
  load(rax, op.popped_slots - 1);
  movq(xmm0, rax);
  movq(xmm1, rcx);
  switch (instruction_.opcode + (is_double ? -1 : 0)) {
    case Opcode::fadd:
      is_double ? addsd(xmm0, xmm1) : addss(xmm0, xmm1);
      break;
    case Opcode::fsub:
      is_double ? subsd(xmm0, xmm1) : subss(xmm0, xmm1);
      break;
    case Opcode::fmul:
      is_double ? mulsd(xmm0, xmm1) : mulss(xmm0, xmm1);
      break;
    default:
      is_double ? divsd(xmm0, xmm1) : divss(xmm0, xmm1);
  }
  movq(rax, xmm0);
  replace(op.popped_slots, op.pushed_slots);
}

void BaselineCompiler::negate() {
  const unsigned slots = instruction_.info().popped_slots;
  free_accumulator(slots);
  load(rax, slots - 1);
  if (instruction_.opcode <= Opcode::lneg) {
    neg(rax);
  } else {
    btc(rax, 32 * slots - 1);
  }
  replace(slots, slots);
}

void BaselineCompiler::convert() {
  const OpInfo& op = instruction_.info();
  const char from = op.pops[0];
  const char to = op.pushes[0];
  const bool from_floating = from == 'F' || from == 'D';
  const bool to_floating = to == 'F' || to == 'D';

  if (from_floating && !to_floating) {
    // The processor answers MIN_VALUE for NaN and for what is out of range.
    const Label& slow = begin_stop(op.popped_slots).entry;
    load(rcx, op.popped_slots - 1);
    movq(xmm0, rcx);
    from == 'D' ? cvttsd2si(sized(rcx, to), xmm0) : cvttss2si(sized(rcx, to), xmm0);
    cmp(sized(rcx, to), 1);
    jo(slow);
    mov(rax, rcx);
    end_stop();
    return replace(op.popped_slots, op.pushed_slots);
  }

  free_accumulator(op.popped_slots);
  load(rax, op.popped_slots - 1);
  if (to_floating) {
    movq(xmm0, rax);
    if (from_floating) {
      to == 'D' ? cvtss2sd(xmm0, xmm0) : cvtsd2ss(xmm0, xmm0);
    } else {
      to == 'D' ? cvtsi2sd(xmm0, sized(rax, from)) : cvtsi2ss(xmm0, sized(rax, from));
    }
    movq(rax, xmm0);
  } else if (to == 'J') {
    cdqe();
  } else if (from == 'I') {
    constexpr Kind narrowed[] = {Kind::byte, Kind::char_, Kind::short_};
    narrow(rax, narrowed[instruction_.opcode - Opcode::i2b]);
  }
  replace(op.popped_slots, op.pushed_slots);
}

void BaselineCompiler::compare_numbers() {
  const Opcode opcode = instruction_.opcode;
  const unsigned popped = instruction_.info().popped_slots;
  free_accumulator(popped);
  load(rcx, popped / 2 - 1);
  load(rdx, popped - 1);
  xor_(eax, eax);
  if (opcode == Opcode::lcmp) {
    cmp(rdx, rcx);
    setg(al);
    setl(cl);
    sub(al, cl);
    movsx(eax, al);
  } else {
    // Unordered sets the carry, like below; so to give 1 for it, compare the other way round and negate.
    const bool unordered_is_greater = opcode == Opcode::fcmpg || opcode == Opcode::dcmpg;
    movq(xmm0, unordered_is_greater ? rcx : rdx);
    movq(xmm1, unordered_is_greater ? rdx : rcx);
    opcode >= Opcode::dcmpl ? ucomisd(xmm0, xmm1) : ucomiss(xmm0, xmm1);
    seta(al);
    sbb(eax, 0);
    if (unordered_is_greater) neg(eax);
  }
  replace(popped, 1);
}

}  // namespace insula::vm::jit
