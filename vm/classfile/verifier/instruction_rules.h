// What each instruction demands of a frame's types, and does to them (JVMS 4.10.1.9). Both passes share these rules.
#pragma once

#include <optional>

#include "classfile/verifier/type_system.h"

namespace insula::vm {

class InstructionRules {
 public:
  enum class Pass : bool { checking, inference };

  // The frame starts as it is on entry to the method.
  InstructionRules(TypeSystem& types, const MethodInfo& method, Pass pass);

  TypeFrame& frame() { return frame_; }

  // Takes an instruction that meets the static constraints.
  void apply(const Instruction& instruction);

  bool calls_constructor(const Instruction& instruction) const {
    return instruction.opcode == Opcode::invokespecial && constants_.member(instruction.index).name == "<init>";
  }

 private:
  void push(Type type);
  Type pop_slot();
  Type pop(Type expected);
  Type pop_reference();
  [[noreturn]] void refuse_operand(Type found, std::string_view expected) const;
  void replace_everywhere(Type before, Type after);

  void apply_listed_effect(const Instruction& instruction);
  void apply_own_rule(const Instruction& instruction);
  void load(const Instruction& instruction);
  void store(const Instruction& instruction);
  void shuffle(const OpInfo& op);
  void access_array(const Instruction& instruction);
  void leave(const OpInfo& op);
  void load_constant(std::uint16_t index);
  void access_field(const Instruction& instruction);
  bool declares_field(NameAndType field);
  void call(const Instruction& instruction);
  void construct(std::uint16_t constructor);
  void allocate(Bci bci);

  TypeSystem& types_;
  const ConstantPool& constants_;
  const MethodInfo& method_;
  Pass pass_;
  std::optional<Type> result_;
  TypeFrame frame_;
};

}  // namespace insula::vm
