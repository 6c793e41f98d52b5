#include "classfile/bytecode.h"

namespace insula::vm {
namespace {

std::int32_t read_s8(const std::uint8_t* at) { return *at < 0x80 ? *at : *at - 0x100; }

std::int32_t implied_value(Opcode opcode) {
  if (opcode < Opcode::iconst_m1 || opcode > Opcode::dconst_1) return 0;
  if (opcode >= Opcode::dconst_0) return opcode - Opcode::dconst_0;
  if (opcode >= Opcode::fconst_0) return opcode - Opcode::fconst_0;
  return opcode - (opcode >= Opcode::lconst_0 ? Opcode::lconst_0 : Opcode::iconst_0);
}

std::optional<unsigned> checked_switch_length(const Code& code, Bci bci) {
  const bool dense = Opcode{code.bytes[offset_of(bci)]} == Opcode::tableswitch;
  const std::size_t table = align_up(offset_of(bci) + 1, 4);
  const std::size_t cases = table + (dense ? 12 : 8);
  if (cases > code.length) return std::nullopt;
  const std::int64_t second = read_s32(code.bytes + table + 4);
  const std::int64_t count = dense ? read_s32(code.bytes + table + 8) - second + 1 : second;
  if (count < (dense ? 1 : 0) || cases + count * (dense ? 4 : 8) > code.length) return std::nullopt;
  return Switch{code, bci}.length();
}

}  // namespace

Instruction decode(const Code& code, Bci bci) {
  const std::uint8_t* at = code.bytes + offset_of(bci);
  const Opcode opcode{*at};
  Instruction result{.opcode = opcode, .bci = bci, .length = info(opcode).length};
  switch (info(opcode).operand) {
    case Operand::none:
      result.immediate = implied_value(opcode);
      break;
    case Operand::implied_local: {
      const bool loads = opcode <= Opcode::aload_3;
      const int position = opcode - (loads ? Opcode::iload_0 : Opcode::istore_0);
      result.opcode = (loads ? Opcode::iload : Opcode::istore) + position / 4;
      result.index = position % 4;
      break;
    }
    case Operand::increment:
      result.immediate = read_s8(at + 2);
      [[fallthrough]];
    case Operand::local:
    case Operand::constant8:
      result.index = at[1];
      break;
    case Operand::int8:
      result.immediate = read_s8(at + 1);
      break;
    case Operand::int16:
    case Operand::branch16:
      result.immediate = read_s16(at + 1);
      break;
    case Operand::constant_count:
    case Operand::constant_padded:
      result.immediate = at[3];
      [[fallthrough]];
    case Operand::constant:
      result.index = read_u16(at + 1);
      if (opcode == Opcode::ldc_w) result.opcode = Opcode::ldc;
      break;
    case Operand::branch32:
      result.opcode = opcode == Opcode::goto_w ? Opcode::goto_ : Opcode::jsr;
      result.immediate = read_s32(at + 1);
      break;
    case Operand::table:
      result.length = Switch{code, bci}.length();
      break;
    case Operand::prefix:
      result.opcode = Opcode{at[1]};
      result.index = read_u16(at + 2);
      result.length = result.opcode == Opcode::iinc ? 6 : 4;
      if (result.opcode == Opcode::iinc) result.immediate = read_s16(at + 4);
      break;
  }
  return result;
}

std::optional<unsigned> checked_length(const Code& code, Bci bci) {
  const std::uint8_t* at = code.bytes + offset_of(bci);
  const unsigned room = code.length - offset_of(bci);
  if (*at >= opcode_count) return std::nullopt;
  const OpInfo& op = info(Opcode{*at});
  if (op.operand == Operand::table) return checked_switch_length(code, bci);
  unsigned length = op.length;
  if (op.operand == Operand::prefix) {
    if (room < 2 || at[1] >= opcode_count) return std::nullopt;
    const OpInfo& widened = info(Opcode{at[1]});
    if (widened.operand != Operand::local && widened.operand != Operand::increment) return std::nullopt;
    length = 2 * widened.length;
  }
  return length <= room ? std::optional{length} : std::nullopt;
}

Kind constant_kind(const ConstantPool& constants, unsigned index) {
  switch (constants.tag(index)) {
    case Tag::integer:
      return Kind::int_;
    case Tag::float_:
      return Kind::float_;
    case Tag::long_:
      return Kind::long_;
    case Tag::double_:
      return Kind::double_;
    case Tag::dynamic:
      return kind_of(constants.member(index).descriptor);
    default:
      return Kind::reference;
  }
}

StackEffect stack_effect(const ConstantPool& constants, const Instruction& instruction) {
  const OpInfo& op = instruction.info();
  if (op.has_fixed_effect()) return {op.popped_slots, op.pushed_slots, op.pushes == "A"};

  const auto pushing = [](unsigned popped, Kind kind) {
    return StackEffect{popped, slots_of(kind), kind == Kind::reference};
  };
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::multianewarray) return pushing(instruction.immediate, Kind::reference);
  if (opcode == Opcode::ldc || opcode == Opcode::ldc2_w) return pushing(0, constant_kind(constants, instruction.index));

  const std::string_view descriptor = constants.member(instruction.index).descriptor;
  if (op.has(OpInfo::invokes)) {
    const unsigned receiver = opcode == Opcode::invokestatic || opcode == Opcode::invokedynamic ? 0 : 1;
    return pushing(receiver + Parameters{descriptor}.slots(), kind_of(result_type(descriptor)));
  }
  const unsigned receiver = opcode == Opcode::getfield || opcode == Opcode::putfield ? 1 : 0;
  if (opcode == Opcode::getfield || opcode == Opcode::getstatic) return pushing(receiver, kind_of(descriptor));
  return pushing(receiver + slots_of(kind_of(descriptor)), Kind::void_);
}

}  // namespace insula::vm
