#include "jit/x64/opt/emitter.h"

namespace insula::vm::opt {
namespace {

std::int64_t sign_bit(Type type) { return is_wide(type) ? INT64_MIN : std::int64_t{1} << 31; }

}  // namespace

void Emitter::emit_arithmetic(const Node& node) {
  const Node* a = node.input(0);
  if (node.is(Op::convert)) return emit_conversion(node);
  if (node.is(Op::reinterpret)) return move(result(), a);
  if (node.is(Op::compare)) return emit_three_way_comparison(node);
  if (is_floating_point(node.type)) return emit_floating_point_operation(node);
  switch (node.op) {
    case Op::div:
    case Op::rem:
      return emit_division(node);
    case Op::mul_high:
      move(Place::in(jit::Gpr::rax), a);
      imul(gpr(node.input(1)));
      return mov(result_gpr(), rdx);
    case Op::shl:
    case Op::shr:
    case Op::ushr:
    case Op::rotl:
      return emit_shift(node);
    case Op::neg:
      move(result(), a);
      return neg(result_gpr());
    case Op::reverse_bytes:
      move(result(), a);
      return is_wide(node.type) ? bswap(result_gpr().cvt64()) : bswap(result_gpr().cvt32());
    case Op::leading_zeros:
      return lzcnt(sized(step_->result, a->type), gpr(a));
    case Op::trailing_zeros:
      return tzcnt(sized(step_->result, a->type), gpr(a));
    case Op::bit_count:
      return popcnt(sized(step_->result, a->type), gpr(a));
    case Op::narrow:
      if (node.kind == Kind::char_) return movzx(result_gpr(), gpr(a).cvt16());
      return node.kind == Kind::byte ? movsx(result_gpr(), gpr(a).cvt8()) : movsx(result_gpr(), gpr(a).cvt16());
    default:
      if (a->is_fused) return movzx(result_gpr(), memory_at(*a));  // a byte and 255
      if (!try_emit_address_arithmetic(node)) emit_integer_operation(node);
  }
}

// The forms that need no move first.
bool Emitter::try_emit_address_arithmetic(const Node& node) {
  const Node* a = node.input(0);
  const Node* b = node.input(1);
  if (!place_of(a).is_gpr()) return false;
  if (node.is(Op::mul) && b->is_constant()) {
    if (b->immediate == 3 || b->immediate == 5 || b->immediate == 9) {
      lea(result_gpr(), ptr[gpr64(a) + gpr64(a) * static_cast<int>(b->immediate - 1)]);
    } else {
      imul(result_gpr(), gpr(a), static_cast<int>(b->immediate));
    }
    return true;
  }
  if (node.is(Op::and_) && (b->is_constant(UINT8_MAX) || b->is_constant(UINT16_MAX))) {
    b->is_constant(UINT8_MAX) ? movzx(result_gpr().cvt32(), gpr(a).cvt8())
                              : movzx(result_gpr().cvt32(), gpr(a).cvt16());
    return true;
  }
  if (!node.is(Op::add) || place_of(a) == result() || b->is_fused || place_of(b).type == Place::Type::memory)
    return false;
  lea(result_gpr(), ptr[b->is_constant() ? gpr64(a) + b->immediate : gpr64(a) + gpr64(b)]);
  return true;
}

void Emitter::emit_integer_operation(const Node& node) {
  const Node* a = node.input(0);
  const Node* b = node.input(1);
  if (node.has(trait::commutative) && !a->has(trait::floating) && step_->registers.values[step_->result] == b)
    std::swap(a, b);
  const bool would_destroy_b = reads_register(b, step_->result) && place_of(a) != result();
  const Place work = would_destroy_b ? Place::in(jit::Gpr::rax) : result();
  const Reg target = sized(work.index, node.type);
  const auto apply = [&]<class Source>(const Source& source) {
    switch (node.op) {
      case Op::add:
        return add(target, source);
      case Op::sub:
        return sub(target, source);
      case Op::and_:
        return and_(target, source);
      case Op::or_:
        return or_(target, source);
      case Op::xor_:
        return xor_(target, source);
      default:
        if constexpr (std::is_integral_v<Source>) {
          return imul(target, target, static_cast<int>(source));
        } else {
          return imul(target, source);
        }
    }
  };
  move(work, a);
  b->is_constant() ? with_immediate(b, apply) : with_operand(b, apply);
  move(result(), work, node.type);
}

// The processor faults on the one quotient that overflows, so a divisor of -1 goes apart.
void Emitter::emit_division(const Node& node) {
  const Reg quotient = sized(rax.getIdx(), node.type);
  const Reg divisor = gpr(node.input(1));
  Label& done = new_label();
  move(Place::in(jit::Gpr::rax), node.input(0));
  if (node.input(1)->facts.range.contains({-1, -1})) {
    cmp(divisor, static_cast<std::uint32_t>(-1));
    je(out_of_line([this, quotient, &done] {
      neg(quotient);
      xor_(edx, edx);
      jmp(done);
    }));
  }
  is_wide(node.type) ? cqo() : cdq();
  idiv(divisor);
  L(done);
  move(result(), Place::in(node.is(Op::div) ? jit::Gpr::rax : jit::Gpr::rdx), node.type);
}

void Emitter::emit_shift(const Node& node) {
  const Node* count = node.input(1);
  const Reg target = result_gpr();
  const auto shift = [&](auto amount) {
    move(result(), node.input(0));
    node.is(Op::shl)    ? shl(target, amount)
    : node.is(Op::shr)  ? sar(target, amount)
    : node.is(Op::ushr) ? shr(target, amount)
                        : rol(target, amount);
  };
  if (count->is_constant()) return shift(static_cast<int>(count->immediate));
  if (demands_of(node).temporaries != 0) {
    move(Place::in(jit::Gpr::rcx), count);
    return shift(cl);
  }
  const int bits = is_wide(node.type) ? 64 : 32;
  const Place value = place_of(node.input(0)).is_gpr() ? place_of(node.input(0)) : Place::in(jit::Gpr::rax);
  move(value, node.input(0));
  const Xbyak::Reg32e to{target.getIdx(), bits};
  const Xbyak::Reg32e from{value.index, bits};
  const Xbyak::Reg32e by{gpr(count).getIdx(), bits};
  node.is(Op::shl) ? shlx(to, from, by) : node.is(Op::shr) ? sarx(to, from, by) : shrx(to, from, by);
}

void Emitter::emit_floating_point_operation(const Node& node) {
  const bool wide = is_wide(node.type);
  const Node* a = node.input(0);
  if (node.is(Op::sqrt) || node.is(Op::round)) {
    move(result(), a);  // the instruction keeps the rest of its target, and so waits for it
    constexpr int no_precision_fault = 8;
    return node.is(Op::sqrt) ? sqrtsd(result_xmm(), result_xmm())
                             : roundsd(result_xmm(), result_xmm(), node.immediate | no_precision_fault);
  }
  if (node.is(Op::neg) || node.is(Op::abs)) {
    move(result(), a);
    movsd(xmm15, pooled(node.is(Op::neg) ? sign_bit(node.type) : ~sign_bit(node.type), Type::double_));
    return node.is(Op::neg) ? xorps(result_xmm(), xmm15) : andps(result_xmm(), xmm15);
  }
  const bool would_destroy_b = reads_register(node.input(1), step_->result) && place_of(a) != result();
  const Place work = would_destroy_b ? Place::in(Register{machine_registers - 1}) : result();
  const Xmm target = xmm_at(work.index);
  move(work, a);
  with_operand(node.input(1), [&](const Xbyak::Operand& b) {
    switch (node.op) {
      case Op::add:
        return wide ? addsd(target, b) : addss(target, b);
      case Op::sub:
        return wide ? subsd(target, b) : subss(target, b);
      case Op::mul:
        return wide ? mulsd(target, b) : mulss(target, b);
      default:
        return wide ? divsd(target, b) : divss(target, b);
    }
  });
  move(result(), work, node.type);
}

void Emitter::emit_conversion(const Node& node) {
  const Node* value = node.input(0);
  const bool wide = is_wide(node.type);
  if (is_floating_point(value->type)) {
    if (!is_floating_point(node.type)) return emit_truncation(node);
    move(result(), value);
    return wide ? cvtss2sd(result_xmm(), result_xmm()) : cvtsd2ss(result_xmm(), result_xmm());
  }
  if (is_floating_point(node.type)) {
    xorps(result_xmm(), result_xmm());
    return wide ? cvtsi2sd(result_xmm(), gpr(value)) : cvtsi2ss(result_xmm(), gpr(value));
  }
  wide ? movsxd(result_gpr().cvt64(), gpr(value)) : mov(result_gpr(), gpr(value).cvt32());
}

// The processor gives the least integer for whatever does not fit; Java wants the nearest, and 0 for NaN.
void Emitter::emit_truncation(const Node& node) {
  const Node* value = node.input(0);
  const Reg target = result_gpr();
  Label& done = new_label();
  is_wide(value->type) ? cvttsd2si(target, xmm(value)) : cvttss2si(target, xmm(value));
  cmp(target, 1);
  jo(out_of_line([this, value, target, &done] {
    xorps(xmm15, xmm15);
    is_wide(value->type) ? ucomisd(xmm15, xmm(value)) : ucomiss(xmm15, xmm(value));
    ja(done);
    not_(target);
    jnp(done);
    xor_(target, target);
    jmp(done);
  }));
  L(done);
}

// Unordered sets the flags of "below" and of "equal", and parity.
void Emitter::compare_floating_point(const Node* a, const Node* b) {
  is_wide(a->type) ? ucomisd(xmm(a), xmm(b)) : ucomiss(xmm(a), xmm(b));
}

void Emitter::emit_three_way_comparison(const Node& node) {
  const Node* a = node.input(0);
  const Node* b = node.input(1);
  if (!is_floating_point(a->type)) {
    cmp(gpr(a), gpr(b));
    setg(al);
    setl(ah);
  } else if (node.immediate < 0) {
    compare_floating_point(a, b);
    seta(al);
    setb(ah);
  } else {
    compare_floating_point(b, a);
    setb(al);
    seta(ah);
  }
  sub(al, ah);
  movsx(result_gpr(), al);
}

}  // namespace insula::vm::opt
