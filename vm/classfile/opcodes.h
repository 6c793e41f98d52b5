#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace insula::vm {

enum class Opcode : std::uint8_t {
#define OPCODE(name, byte, ...) name = (byte),
#include "classfile/opcodes.def"
#undef OPCODE
};
inline constexpr unsigned opcode_count = 202;

// What follows the opcode.
enum class Operand : std::uint8_t {
  none,
  implied_local,  // nothing: the opcode names the local
  local,
  increment,  // a local and a signed amount
  int8,
  int16,
  constant8,
  constant,
  constant_count,   // a constant and one more byte
  constant_padded,  // a constant and two more bytes
  branch16,
  branch32,
  table,   // a switch's
  prefix,  // another instruction, with operands of twice the width
};

struct OpInfo {
  enum : std::uint16_t {
    plain = 0,
    reads_local = 1 << 0,
    writes_local = 1 << 1,
    shuffles = 1 << 2,   // rearranges stack slots whatever their types
    branches = 1 << 3,   // names its targets
    ends_flow = 1 << 4,  // never goes straight on to the next instruction
    returns = 1 << 5,
    invokes = 1 << 6,
    may_throw = 1 << 7,  // leaving aside asynchronous errors, and unbalanced monitors at a return
    own_rule = 1 << 8,   // `pops` and `pushes` do not say all that the verifier must check
  };

  constexpr OpInfo(std::string_view name, Operand operand, std::string_view pops, std::string_view pushes,
                   std::uint16_t traits)
      : name(name.substr(0, name.find_last_not_of('_') + 1)),
        pops(pops),
        pushes(pushes),
        traits(traits),
        operand(operand),
        length("\1\1\2\3\2\3\2\3\4\5\3\5\0\0"[static_cast<int>(operand)]),
        popped_slots(slots_in(pops)),
        pushed_slots(slots_in(pushes)) {}

  constexpr bool has(unsigned any_trait) const { return (traits & any_trait) != 0; }
  // Whether `popped_slots` and `pushed_slots` hold whatever the operand; see stack_effect otherwise.
  constexpr bool has_fixed_effect() const { return pops != "?" && pushes != "?"; }

  std::string_view name;  // as the JVMS spells it
  std::string_view pops;
  std::string_view pushes;
  std::uint16_t traits;
  Operand operand;
  std::uint8_t length;  // 0 if it varies
  std::uint8_t popped_slots;
  std::uint8_t pushed_slots;

 private:
  static constexpr std::uint8_t slots_in(std::string_view types) {
    std::uint8_t slots = 0;
    for (const char type : types) slots += type == 'J' || type == 'D' ? 2 : 1;
    return slots;
  }
};

inline constexpr std::array<OpInfo, opcode_count> opcode_table = [] {
  struct Table : OpInfo {  // brings the traits' names into scope
    static constexpr std::array<OpInfo, opcode_count> rows() {
      return {
#define OPCODE(name, byte, operand, pops, pushes, traits) OpInfo{#name, Operand::operand, pops, pushes, traits},
#include "classfile/opcodes.def"
#undef OPCODE
      };
    }
  };
  return Table::rows();
}();

constexpr const OpInfo& info(Opcode opcode) { return opcode_table[static_cast<std::uint8_t>(opcode)]; }

// How far `opcode` stands after `first`, within a family such as iload ... aload.
constexpr int operator-(Opcode opcode, Opcode first) { return static_cast<int>(opcode) - static_cast<int>(first); }
constexpr Opcode operator+(Opcode first, int steps) { return static_cast<Opcode>(static_cast<int>(first) + steps); }

}  // namespace insula::vm
