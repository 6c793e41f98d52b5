#include "classfile/verifier/static_constraints.h"

#include <algorithm>

#include "classfile/attribute_kinds.h"
#include "classfile/parser/name_rules.h"
#include "classfile/versions.h"

namespace insula::vm {
namespace {

bool ldc_can_load(Tag tag, std::uint16_t major_version) {
  if (tag == Tag::class_) return major_version >= class_version::java_5;
  return is_loadable(tag);
}

}  // namespace

StaticConstraints::StaticConstraints(TypeSystem& types, const Code& code)
    : types_(types), image_(types.image()), code_(code), marks_(code.length) {
  for (unsigned offset = 0; offset < code.length;) {
    marks_[offset] = instruction;
    const std::optional<unsigned> length = checked_length(code, bci_at(offset));
    if (!length) throw BadCode{"Bad instruction", bci_at(offset)};
    offset += *length;
  }
  check_handlers();
}

void StaticConstraints::check_handlers() {
  std::size_t guarded_bytes = 0;
  for (unsigned i = 0; i < code_.handler_count; ++i) {
    const ExceptionHandler entry = code_.handler(i);
    if (!is_range(offset_of(entry.start), offset_of(entry.end)) || !starts_instruction(offset_of(entry.handler))) {
      refuse<BadTable>("Exception handler {} cuts through an instruction", i);
    }
    marks_[offset_of(entry.start)] |= guarded_range;
    guarded_bytes += offset_of(entry.end) - offset_of(entry.start);
    types_.move_to(entry.handler);
    const Type caught = types_.caught_by(entry);
    if (!types_.assume_assignable(caught, types_.throwable())) refuse("Cannot catch {}", types_.describe(caught));
    types_.move_to(std::nullopt);
  }
  guarded_bytes *= 1 + code_.max_locals / 1024;  // liveness carries a set of locals along each edge to a handler
  if (guarded_bytes > verifier_limits::guarded_bytes) refuse("The method has too many exception handlers to verify");
  types_.spend(guarded_bytes);
}

void StaticConstraints::check_variable_table() const {
  code_.attributes().for_each(image_.constants, name_of(AttributeKind::local_variable_table), [&](ByteSpan table) {
    for (std::size_t at = 2; at < table.size(); at += 10) {
      const unsigned start = read_u16(&table[at]);
      if (!is_range(start, start + read_u16(&table[at + 2]))) {
        refuse<BadTable>("A local variable's scope cuts through an instruction");
      }
    }
    return true;
  });
}

void StaticConstraints::check_operands(const Instruction& instruction) const {
  switch (instruction.info().operand) {
    case Operand::local:
    case Operand::increment:
      if (instruction.index + instruction.local_slots() > code_.max_locals) {
        refuse("Illegal local variable number {}", instruction.index);
      }
      break;
    case Operand::branch16:
      return check_target(instruction.bci, instruction.immediate);
    case Operand::table:
      return check_switch(instruction.bci);
    case Operand::int8:
      if (instruction.opcode == Opcode::newarray && array_element_kind(instruction) > Kind::long_) {
        refuse("Illegal primitive array type");
      }
      break;
    case Operand::constant8:
    case Operand::constant:
    case Operand::constant_count:
    case Operand::constant_padded:
      return instruction.info().has(OpInfo::invokes) ? check_call(instruction) : check_constant_operand(instruction);
    default:
      break;
  }
}

void StaticConstraints::check_target(Bci from, std::int32_t distance) const {
  if (!starts_instruction(std::int64_t{offset_of(from)} + distance)) refuse("Illegal target of a jump");
}

void StaticConstraints::check_switch(Bci bci) const {
  if (image_.major_version < class_version::java_7) {
    for (unsigned offset = offset_of(bci) + 1; offset % 4 != 0; ++offset) {
      if (code_.bytes[offset] != 0) refuse("Nonzero padding in a switch");
    }
  }
  const Switch cases{code_, bci};
  check_target(bci, cases.default_distance());
  for (unsigned i = 0; i < cases.size(); ++i) {
    check_target(bci, cases.distance(i));
    if (i > 0 && cases.key(i - 1) >= cases.key(i)) refuse("The keys of a lookupswitch are not sorted");
  }
}

void StaticConstraints::expect_constant(const Instruction& instruction, Tag tag) const {
  if (image_.constants.tag(instruction.index) != tag) refuse("Constant {} is of the wrong kind", instruction.index);
}

void StaticConstraints::check_constant_operand(const Instruction& instruction) const {
  const ConstantPool& constants = image_.constants;
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::ldc || opcode == Opcode::ldc2_w) {
    if (!ldc_can_load(constants.tag(instruction.index), image_.major_version) ||
        slots_of(constant_kind(constants, instruction.index)) != (opcode == Opcode::ldc ? 1 : 2)) {
      refuse("Constant {} cannot be loaded this way", instruction.index);
    }
    return;
  }
  if (opcode <= Opcode::putfield) return expect_constant(instruction, Tag::field);

  expect_constant(instruction, Tag::class_);
  const int dimensions = types_.of_class_constant(instruction.index).dimensions();
  if (opcode == Opcode::new_ && dimensions > 0) refuse("Illegal use of new for an array");
  if (opcode == Opcode::anewarray && dimensions == max_array_dimensions) refuse("Array with too many dimensions");
  if (opcode == Opcode::multianewarray && (instruction.immediate == 0 || instruction.immediate > dimensions)) {
    refuse("Illegal number of dimensions");
  }
}

void StaticConstraints::check_call(const Instruction& call) const {
  const ConstantPool& constants = image_.constants;
  const std::uint8_t* operands = code_.bytes + offset_of(call.bci) + 1;
  if (call.opcode == Opcode::invokedynamic) {
    expect_constant(call, Tag::invoke_dynamic);
    if (read_u16(operands + 2) != 0) refuse("The last two operand bytes must be zero");
  } else if (call.opcode == Opcode::invokeinterface) {
    expect_constant(call, Tag::interface_method);
    int slots = 1;
    for (const Type parameter : types_.of_member(call.index).parameters) slots += parameter.is_wide() ? 2 : 1;
    types_.spend(slots);
    if (call.immediate != slots) refuse("The count of arguments does not match the descriptor");
    if (operands[3] != 0) refuse("The last operand byte must be zero");
  } else if (call.opcode == Opcode::invokevirtual || image_.major_version < class_version::java_8 ||
             constants.tag(call.index) != Tag::interface_method) {
    expect_constant(call, Tag::method);
  }

  const std::string_view name = constants.member(call.index).name;
  if (name.front() == '<' && (call.opcode != Opcode::invokespecial || name != "<init>"))
    refuse("Illegal call of {}", name);
  if (call.opcode != Opcode::invokespecial || name == "<init>") return;

  // JVMS 4.9.2: the method is one of this class, of a superclass or of a direct superinterface.
  const std::uint16_t holder = constants.member_class(call.index);
  const std::string_view holder_name = constants.class_name(holder);
  types_.spend((1 + image_.interface_names.size()) * (1 + holder_name.size() / 64));
  if (types_.of_class_constant(holder) == types_.this_class() || holder_name == image_.super_name ||
      std::ranges::find(image_.interface_names, holder_name) != image_.interface_names.end()) {
    return;
  }
  if (!types_.assume_assignable(types_.this_class(), types_.of_class_constant(holder)) ||
      constants.tag(call.index) == Tag::interface_method) {
    refuse("{} is neither a superclass nor a direct superinterface", dotted(holder_name));
  }
}

}  // namespace insula::vm
