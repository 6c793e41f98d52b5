// Decodes instructions. Only `checked_length` takes any bytes; the rest needs code that has been verified or is
// trusted.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

#include "classfile/class_image.h"
#include "classfile/opcodes.h"

namespace insula::vm {

constexpr unsigned offset_of(Bci bci) { return static_cast<unsigned>(bci); }
constexpr Bci bci_at(unsigned offset) { return static_cast<Bci>(offset); }

// Why a method cannot be verified.
class BadCode : public std::runtime_error {
 public:
  explicit BadCode(const std::string& message, std::optional<Bci> bci = {}) : std::runtime_error(message), bci_(bci) {}
  std::optional<Bci> bci() const { return bci_; }

 private:
  std::optional<Bci> bci_;
};

// An instruction in its general form: iload_2 and `wide iload` are iload, ldc_w is ldc, goto_w is goto_, jsr_w is jsr.
struct Instruction {
  Opcode opcode = Opcode::nop;
  Bci bci{};
  std::uint16_t length = 1;
  // A local variable, or a constant.
  std::uint16_t index = 0;
  // The value of an iconst, lconst, fconst, dconst, bipush or sipush; iinc's amount; newarray's type code;
  // multianewarray's dimensions; invokeinterface's count; a branch's distance.
  std::int32_t immediate = 0;

  const OpInfo& info() const { return vm::info(opcode); }
  Bci next() const { return bci_at(offset_of(bci) + length); }
  // Of an if, a goto or a jsr.
  Bci target() const { return bci_at(offset_of(bci) + immediate); }
  bool is_switch() const { return opcode == Opcode::tableswitch || opcode == Opcode::lookupswitch; }
  // How many locals it reads or writes, from `index` on.
  unsigned local_slots() const { return info().popped_slots == 2 || info().pushed_slots == 2 ? 2 : 1; }
};

// The cases of a tableswitch or a lookupswitch, in the order of their keys.
class Switch {
 public:
  Switch(const Code& code, Bci bci)
      : table_(code.bytes + align_up(offset_of(bci) + 1, 4)),
        bci_(bci),
        dense_(Opcode{code.bytes[offset_of(bci)]} == Opcode::tableswitch) {}

  bool is_dense() const { return dense_; }
  unsigned size() const { return dense_ ? word(2) - word(1) + 1 : word(1); }
  std::int32_t key(unsigned index) const {
    return static_cast<std::int32_t>(dense_ ? word(1) + index : word(2 + 2 * index));
  }
  std::int32_t distance(unsigned index) const { return static_cast<std::int32_t>(word(3 + (dense_ ? 1 : 2) * index)); }
  std::int32_t default_distance() const { return static_cast<std::int32_t>(word(0)); }
  Bci target(unsigned index) const { return bci_at(offset_of(bci_) + distance(index)); }
  Bci default_target() const { return bci_at(offset_of(bci_) + default_distance()); }
  // Of the whole instruction.
  unsigned length() const { return 4 - offset_of(bci_) % 4 + (dense_ ? 12 + 4 * size() : 8 + 8 * size()); }

 private:
  std::uint32_t word(std::size_t index) const { return read_u32(table_ + 4 * index); }

  const std::uint8_t* table_;
  Bci bci_;
  bool dense_;
};

Instruction decode(const Code& code, Bci bci);

// The length of the instruction at `bci`, or nothing if it is no instruction or does not end within the code.
std::optional<unsigned> checked_length(const Code& code, Bci bci);

// A method's instructions, or some of them, in order: for (const Instruction& instruction : Instructions{code}).
class Instructions {
 public:
  struct End {};
  class Iterator {
   public:
    Iterator(const Code& code, Bci begin, Bci end) : code_(&code), end_(end) { move_to(begin); }
    const Instruction& operator*() const { return current_; }
    void operator++() { move_to(current_.next()); }
    bool operator==(End) const { return current_.bci >= end_; }

   private:
    void move_to(Bci bci) { current_ = bci < end_ ? decode(*code_, bci) : Instruction{.bci = bci}; }

    const Code* code_;
    Bci end_;
    Instruction current_;
  };

  explicit Instructions(const Code& code) : Instructions(code, Bci{0}, Bci{code.length}) {}
  Instructions(const Code& code, Bci begin, Bci end) : code_(&code), begin_(begin), end_(end) {}
  Iterator begin() const { return {*code_, begin_, end_}; }
  End end() const { return {}; }

 private:
  const Code* code_;
  Bci begin_;
  Bci end_;
};

// Gives each target that the instruction names, maybe more than once.
template <class Visit>
void for_each_target(const Code& code, const Instruction& instruction, Visit visit) {
  if (instruction.is_switch()) {
    const Switch cases{code, instruction.bci};
    for (unsigned i = 0; i < cases.size(); ++i) visit(cases.target(i));
    visit(cases.default_target());
  } else if (instruction.info().has(OpInfo::branches)) {
    visit(instruction.target());
  }
}

// Of a newarray, whose type codes start at 4.
constexpr Kind array_element_kind(const Instruction& instruction) {
  return static_cast<Kind>(instruction.immediate - 4);
}

// The kind of the value that an ldc or an ldc2_w pushes.
Kind constant_kind(const ConstantPool& constants, unsigned index);

struct StackEffect {
  unsigned popped;  // slots
  unsigned pushed;
  bool pushes_reference;  // false for the instructions that shuffle
};
StackEffect stack_effect(const ConstantPool& constants, const Instruction& instruction);

}  // namespace insula::vm
