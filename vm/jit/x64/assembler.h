// Xbyak, and the instruction sequences that both tiers use. Registers are given at 64 bits and must all differ.
#pragma once

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include <vector>

#include "jit/compilation.h"
#include "jit/stubs.h"
#include "jit/x64/convention.h"

namespace insula::vm::jit {

// Writes into a buffer of the caller's, and throws Xbyak::Error when that is full. Jumps to labels are long unless they
// ask for T_SHORT.
class Assembler : public Xbyak::CodeGenerator {
 public:
  using Reg64 = Xbyak::Reg64;
  using Label = Xbyak::Label;

  explicit Assembler(std::span<std::uint8_t> buffer);

  static Reg64 reg(Gpr gpr) { return Reg64{static_cast<int>(gpr)}; }
  CodeOffset here() const { return static_cast<CodeOffset>(getSize()); }
  // Of a member of the Thread, and of the object that a Ref names.
  Xbyak::RegExp in_thread(std::size_t offset) const { return r15 + offset; }
  static Xbyak::RegExp in_object(const Reg64& ref, std::size_t offset) { return ref * 8 + offset; }

  // --- Relocations ---

  std::vector<Relocation> relocations;
  // Notes that the last four bytes are to be filled in.
  void relocate_last(Relocation::Type type, std::uint32_t value);
  void call_stub(const void* stub);
  void jump_to_stub(const void* stub);
  // A C function that reaches no safepoint. Uses rax; rbx, rbp and r12 to r15 survive it.
  void call_leaf(const void* function);

  // --- Frames ---

  // The first thing in a method: leaves for Stubs::interpret if the stack is full or a poll is due.
  void check_stack_on_entry(const Stubs& stubs);
  void jump_if_poll_due(const Label& target);
  // `size` is a multiple of 16.
  void enter_frame(std::uint32_t size);
  void return_normally(std::uint32_t size);
  void return_with_exception();

  // --- Objects ---

  void load_class(const Reg64& klass, const Reg64& ref);
  // The snapshot barrier: shades a Ref that is about to be overwritten, or that was read from a weak field, if a
  // marking runs. The first only sets the zero flag if none does. All three keep every register.
  void test_marking();
  void shade_now(const Xbyak::Operand& ref, const Stubs& stubs);
  void shade_if_marking(const Xbyak::Operand& ref, const Stubs& stubs);
  // After a Ref is stored at `slot`.
  void mark_card(const Xbyak::RegExp& slot, const Reg64& scratch);

  // Takes zeroed memory from the thread's buffer and leaves its address in `address`. The caller stores the class id
  // and any length, and shifts the address into a Ref. In the second form `size` is a multiple of 8 and is destroyed.
  void allocate(const Reg64& address, std::uint32_t size, const Reg64& scratch, const Label& slow);
  void allocate(const Reg64& address, const Reg64& size, const Label& slow);

  // The thin lock's fast paths, reentry included. They destroy `scratch`, and reach `slow` with the mark in eax.
  void lock_object(const Reg64& ref, const Reg64& scratch, const Label& slow);
  void unlock_object(const Reg64& ref, const Reg64& scratch, const Label& slow);

  // Falls through if the class in `klass`, which survives, is a subtype of `super`. Handles every kind of class.
  void jump_unless_subtype(const Reg64& klass, const Class& super, const Reg64& scratch, const Label& target);
  // The same for a class in a register, which survives too.
  void jump_unless_subtype(const Reg64& klass, const Reg64& super, const Reg64& scratch, const Label& target);

 private:
  void refer_to_stub(std::initializer_list<std::uint8_t> opcode, const void* stub);
};

}  // namespace insula::vm::jit
