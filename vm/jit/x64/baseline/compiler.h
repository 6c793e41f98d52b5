// Translates one instruction at a time. Operands are not stored until they must be: a local or a constant is read where
// it is used, and the last result stays in rax. Between blocks every operand is in its slot. r14 is the MethodProfile.
#pragma once

#include <deque>
#include <vector>

#include "classfile/bytecode.h"
#include "jit/baseline/baseline_code.h"
#include "jit/x64/assembler.h"

namespace insula::vm::jit {

class BaselineCompiler : Assembler {
 public:
  BaselineCompiler(std::span<std::uint8_t> buffer, const ClassImage& image, const MethodInfo& method,
                   const Stubs& stubs);

  std::optional<BaselineCompilation> compile();

 private:
  // Where the value of one slot of the operand stack is.
  struct Value {
    enum class Place : std::uint8_t { slot, local, constant, accumulator, nowhere };

    Place place = Place::slot;
    std::int64_t bits = 0;  // the local's index, or the constant
  };
  using Place = Value::Place;

  // What is known of a position in the bytecode.
  struct Target {
    static constexpr std::uint32_t not_compiled = UINT32_MAX;

    bool is_target = false;
    bool is_loop_header = false;
    std::optional<std::uint16_t> depth;  // once something is known to lead there
    std::uint32_t offset = not_compiled;
  };

  // Four bytes that are to hold the address of a target, or the distance to it.
  struct Reference {
    CodeOffset at;
    Bci target;
    bool is_absolute;
  };

  // Emitted after all the blocks, one for each Stop.
  struct SlowPath {
    Label entry;
    Label thrown;                // for when the operands no longer matter
    std::uint32_t operands = 0;  // their position in saved_operands_
  };

  // --- compiler.cpp: the method, its blocks, the operand stack ---

  bool find_targets();
  void prologue();
  void compile_from(Bci start);
  void bind_target(Bci bci);
  void compile_instruction();
  void finish();

  Xbyak::Address frame_slot(unsigned slot) const { return qword[rbp + locals_offset(code_) + 8 * slot]; }
  unsigned depth() const { return stack_.size(); }
  Value& operand(unsigned from_top) { return stack_[depth() - 1 - from_top]; }
  void push_value(Value value, unsigned slots = 1);
  void drop(unsigned slots) { stack_.resize(depth() - slots); }
  // Pops, and pushes what is in rax.
  void replace(unsigned popped, unsigned pushed);
  // These two leave the flags alone.
  void load(const Reg64& to, unsigned from_top);
  void store(const Xbyak::Address& to, const Value& value, unsigned position);
  // Stores all but the top `kept` operands in their slots.
  void flush(unsigned kept = 0);
  void free_accumulator(unsigned kept);

  // Adds a site for the current instruction.
  Xbyak::RegExp add_site(SiteType type, std::size_t size);
  // From here to end_stop, a jump to the slow path lets the VM run the instruction on its top `operands`, so rax must
  // not change before the last such jump.
  SlowPath& begin_stop(unsigned operands, Stop::Reason reason = Stop::Reason::instruction);
  // For an instruction whose slow path always throws.
  SlowPath& begin_check(unsigned operands);
  void end_stop() { layout_.stops.back().resume = here(); }
  void leave_to_slow_path(unsigned popped, unsigned pushed);

  void refer_to(Bci target, bool is_absolute);
  void jump_to(Bci target);

  void store_local();
  void increment();
  void shuffle();

  // --- control.cpp ---

  void branch();
  void choose_case();
  void search_cases(const Switch& cases, const Xbyak::RegExp& counts, unsigned begin, unsigned end, const Label& none);
  void return_from_method();
  void narrow(const Reg64& value, Kind kind);
  void invoke();
  bool is_linked_by_jdk() const;
  void pass_arguments(unsigned slots);

  // --- arithmetic.cpp ---

  void integer_operation();
  void divide();
  void floating_operation();
  void negate();
  void convert();
  void compare_numbers();

  // --- objects.cpp ---

  void load_constant();
  void load_value(const Xbyak::RegExp& from, Kind kind);
  void store_value(const Xbyak::RegExp& to, Kind kind);
  void access_field();
  void load_non_null(const Reg64& to, unsigned from_top, const Label& slow);
  Xbyak::RegExp checked_element(unsigned array_from_top, Kind kind, const Label& slow);
  void load_element();
  void store_element();
  void array_length();
  void new_object();
  void new_array();
  void check_type();
  void use_monitor();

  const ConstantPool& constants_;
  const MethodInfo& method_;
  const Code& code_;
  const Stubs& stubs_;

  Instruction instruction_;
  std::vector<Value> stack_;
  std::vector<Target> targets_;  // by offset
  std::vector<Bci> pending_;     // targets that may be uncompiled
  std::vector<Reference> references_;
  std::deque<SlowPath> slow_paths_;
  std::vector<Value> saved_operands_;
  BaselineLayout layout_;
  unsigned outgoing_slots_ = 0;
  std::size_t frame_size_at_ = 0;
};

}  // namespace insula::vm::jit
