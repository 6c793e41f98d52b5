// Operands, and moving values between registers, slots and constants.
#include "jit/x64/opt/emitter.h"
#include "jit/x64/opt/lowering.h"

namespace insula::vm::opt {
namespace {

constexpr Register scratch_xmm = machine_registers - 1;

}  // namespace

Emitter::Place Emitter::slot_of(const Node* value) const {
  const std::int32_t index = assignment_.slots.get(value).index;
  INSULA_CHECK(index >= 0);
  return {Place::Type::memory, -static_cast<std::int32_t>(sizeof(Slot)) * (index + 1)};
}

Emitter::Place Emitter::place_of(const Node* value, Register reg) const {
  if (value->has(trait::floating)) return {Place::Type::constant, 0, value};
  return reg != no_register ? Place::in(reg) : slot_of(value);
}

Emitter::Place Emitter::place_at_safepoint(const Node* value) const {
  const Register reg = step_->registers.find(value);
  return place_of(value, (only(reg) & step_->lost) == 0 ? reg : no_register);
}

Emitter::Place Emitter::outgoing(std::size_t index) const {
  return {Place::Type::memory, static_cast<std::int32_t>(index * sizeof(Slot) - frame_size_)};
}

Xbyak::Address Emitter::pooled(std::int64_t bits, Type type) { return memory_of(type)[rip + pool_[bits]]; }

void Emitter::with_operand(const Node* value, WithOperand use) {
  if (value->is_fused) return use(memory_at(*value));
  if (value->is_constant()) return use(pooled(value->immediate, value->type));
  const Place place = place_of(value);
  if (place.is_gpr()) return use(gpr(value));
  if (place.is_xmm()) return use(xmm(value));
  use(memory_of(value->type)[rbp + place.index]);
}

void Emitter::with_immediate(const Node* constant, FunctionRef<void(std::uint32_t)> use) {
  if (constant->is(Op::class_id)) return use(static_cast<std::uint32_t>(constant->klass->id()));
  if (constant->is_constant()) return use(static_cast<std::uint32_t>(constant->immediate));
  use(INT32_MAX);
  relocate_last(jit::Relocation::Type::object, object_index(constant));
}

bool Emitter::reads_register(const Node* value, Register reg) const {
  if (!value->is_fused) return step_->registers.values[reg] == value;
  return std::ranges::any_of(value->inputs, [&](const Node* input) { return reads_register(input, reg); });
}

void Emitter::move(Place to, Place from, Type type) {
  if (to == from) return;
  if (from.type == Place::Type::constant) return move_constant(to, from.constant);
  const bool wide = is_wide(type);
  if (to.type == Place::Type::memory) {
    if (from.is_gpr()) return mov(qword[rbp + to.index], Reg64{from.index});
    if (from.is_xmm()) return movsd(qword[rbp + to.index], xmm_at(from.index));
    move(Place::in(jit::Gpr::rax), from, type);
    return mov(qword[rbp + to.index], rax);
  }
  if (from.type == Place::Type::memory) {
    const Address slot = memory_of(type)[rbp + from.index];
    if (to.is_gpr()) return mov(sized(to.index, type), slot);
    return wide ? movsd(xmm_at(to.index), slot) : movss(xmm_at(to.index), slot);
  }
  if (to.is_gpr() && from.is_gpr()) return mov(sized(to.index, type), sized(from.index, type));
  if (to.is_xmm() && from.is_xmm()) return movaps(xmm_at(to.index), xmm_at(from.index));
  if (to.is_gpr())
    return wide ? movq(Reg64{to.index}, xmm_at(from.index)) : movd(Xbyak::Reg32{to.index}, xmm_at(from.index));
  wide ? movq(xmm_at(to.index), Reg64{from.index}) : movd(xmm_at(to.index), Xbyak::Reg32{from.index});
}

void Emitter::move_constant(Place to, const Node* constant) {
  const bool wide = is_wide(constant->type);
  if (to.is_xmm()) {
    const Xmm target = xmm_at(to.index);
    if (constant->immediate == 0) return xorps(target, target);
    return wide ? movsd(target, pooled(constant->immediate, constant->type))
                : movss(target, pooled(constant->immediate, constant->type));
  }
  if (to.is_gpr()) {
    if (wide) return mov(Reg64{to.index}, constant->immediate);
    return with_immediate(constant, [&](std::uint32_t bits) { mov(Xbyak::Reg32{to.index}, bits); });
  }
  // Through a register, so that a Ref's slot is zero-extended like any other.
  move_constant(Place::in(jit::Gpr::rax), constant);
  mov(qword[rbp + to.index], rax);
}

// As if all were read before any is written. A cycle is broken through the scratch xmm register, as a move from memory
// to memory takes rax.
void Emitter::move_all(std::vector<Transfer> transfers) {
  std::erase_if(transfers, [](const Transfer& transfer) { return transfer.to == transfer.from; });
  while (!transfers.empty()) {
    const auto ready = std::ranges::find_if(transfers, [&](const Transfer& transfer) {
      return std::ranges::count(transfers, transfer.to, &Transfer::from) == 0;
    });
    if (ready != transfers.end()) {
      move(ready->to, ready->from, ready->type);
      transfers.erase(ready);
      continue;
    }
    const bool needs_rax = std::ranges::any_of(transfers, [](const Transfer& transfer) {
      return transfer.to.type == Place::Type::memory && transfer.from.type != Place::Type::reg;
    });
    const Place blocked = transfers.front().to;
    const Place aside = needs_rax ? Place::in(scratch_xmm) : Place::in(jit::Gpr::rax);
    move(aside, blocked, Type::long_);
    for (Transfer& transfer : transfers) {
      if (transfer.from == blocked) transfer.from = aside;
    }
  }
}

void Emitter::push_value(const Node* value) {
  const Place place = place_of(value);
  if (!place.is_gpr()) move(Place::in(jit::Gpr::rax), place, value->type);
  push(place.is_gpr() ? Reg64{place.index} : rax);
}

}  // namespace insula::vm::opt
