// What must hold of a method's code whatever the types (JVMS 4.9.1).
#pragma once

#include <cstdint>
#include <vector>

#include "classfile/verifier/type_system.h"

namespace insula::vm {

class StaticConstraints {
 public:
  // Checks that the code is a sequence of instructions, and its exception table. The code can then be decoded.
  StaticConstraints(TypeSystem& types, const Code& code);

  // These take any offset.
  bool starts_instruction(std::int64_t offset) const { return has_mark(offset, instruction); }
  bool starts_guarded_range(std::int64_t offset) const { return has_mark(offset, guarded_range); }

  void check_variable_table() const;
  void check_operands(const Instruction& instruction) const;

 private:
  enum Mark : std::uint8_t { instruction = 1, guarded_range = 2 };

  bool has_mark(std::int64_t offset, Mark mark) const {
    return offset >= 0 && offset < code_.length && (marks_[offset] & mark) != 0;
  }
  bool is_range(unsigned begin, unsigned end) const {
    return starts_instruction(begin) && (end == code_.length || starts_instruction(end));
  }
  void check_handlers();
  void check_target(Bci from, std::int32_t distance) const;
  void check_switch(Bci bci) const;
  void check_constant_operand(const Instruction& instruction) const;
  void check_call(const Instruction& call) const;
  void expect_constant(const Instruction& instruction, Tag tag) const;

  TypeSystem& types_;
  const ClassImage& image_;
  const Code& code_;
  std::vector<std::uint8_t> marks_;  // by offset
};

}  // namespace insula::vm
