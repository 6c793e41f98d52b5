// Writes the instructions of a lowered graph whose registers are assigned.
//
//   rbp+8   return address
//   rbp     caller's rbp
//   rbp-8   spill slot 0 ...
//   rsp     outgoing arguments
//
// An int or a Ref is always zero-extended in its register, so either can be used in an address as it is.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "jit/opt/regalloc/linear_scan.h"
#include "jit/opt/target.h"
#include "jit/x64/assembler.h"
#include "jit/x64/opt/registers.h"

namespace insula::vm::opt {

class Emitter : jit::Assembler {
 public:
  Emitter(std::span<std::uint8_t> buffer, Graph& graph, const RegisterAssignment& assignment, const jit::Stubs& stubs,
          jit::Compilation& compilation);

  void emit_method(Entry entry, std::string* listing);

 private:
  using Type = opt::Type;  // and not Xbyak's
  using Reg = Xbyak::Reg;
  using Xmm = Xbyak::Xmm;
  using RegExp = Xbyak::RegExp;
  using Address = Xbyak::Address;
  using WithOperand = FunctionRef<void(const Xbyak::Operand&)>;

  // Where a value is, or is to go.
  struct Place {
    enum class Type : std::uint8_t { reg, memory, constant };

    Type type;
    std::int32_t index = 0;  // a Register, or an offset from rbp
    const Node* constant = nullptr;

    static Place in(Register reg) { return {Type::reg, reg}; }
    static Place in(jit::Gpr gpr) { return in(register_of(gpr)); }
    bool is_gpr() const { return type == Type::reg && index < first_xmm; }
    bool is_xmm() const { return type == Type::reg && index >= first_xmm; }
    bool operator==(const Place&) const = default;
  };

  struct Transfer {
    Place to;
    Place from;
    Type type;
  };

  // --- emitter.cpp: blocks ---

  void emit_block(const Block& block);
  void emit_node(const Node& node);
  void emit_jump(const Node& jump);
  void emit_branch(const Node& branch);
  void emit_table_switch(const Node& node);
  void emit_data();
  std::vector<Transfer> transfers_of(const Step& step) const;
  const Block& destination(const Block& block) const;
  void go_to(const Block& block);
  // Of code that is written after the method's body, with the current node's registers.
  Label& out_of_line(std::function<void()> emit);
  Label& new_label() { return labels_.emplace_back(); }
  void list(std::string_view text);

  // --- moves.cpp: operands ---

  static Reg sized(int index, Type type) { return is_wide(type) ? Reg{Reg64{index}} : Reg{Xbyak::Reg32{index}}; }
  static Xmm xmm_at(int index) { return Xmm{index - first_xmm}; }
  const Xbyak::AddressFrame& memory_of(Type type) const { return is_wide(type) ? qword : dword; }

  Place slot_of(const Node* value) const;
  Place place_of(const Node* value, Register reg) const;
  Place place_of(const Node* value) const { return place_of(value, step_->registers.find(value)); }
  Place place_at_safepoint(const Node* value) const;
  Place outgoing(std::size_t index) const;
  Place result() const { return Place::in(step_->result); }
  // Of a value that is in a register.
  Reg gpr(const Node* value) const { return sized(place_of(value).index, value->type); }
  Reg64 gpr64(const Node* value) const { return Reg64{place_of(value).index}; }
  Xmm xmm(const Node* value) const { return xmm_at(place_of(value).index); }
  Reg result_gpr() const { return sized(step_->result, node_->type); }
  Xmm result_xmm() const { return xmm_at(step_->result); }

  // Gives a register, a slot, a fused load, or a floating-point constant in memory.
  void with_operand(const Node* value, WithOperand use);
  // Gives a constant as the last four bytes of an instruction, or fewer if it is a number.
  void with_immediate(const Node* constant, FunctionRef<void(std::uint32_t)> use);
  Address pooled(std::int64_t bits, Type type);
  bool reads_register(const Node* value, Register reg) const;

  // These keep the flags, and may destroy the scratch registers.
  void move(Place to, Place from, Type type);
  void move(Place to, const Node* value) { move(to, place_of(value), value->type); }
  void move_constant(Place to, const Node* constant);
  void move_all(std::vector<Transfer> transfers);
  void push_value(const Node* value);

  // --- arithmetic.cpp ---

  void emit_arithmetic(const Node& node);
  void emit_integer_operation(const Node& node);
  bool try_emit_address_arithmetic(const Node& node);
  void emit_floating_point_operation(const Node& node);
  void emit_division(const Node& node);
  void emit_shift(const Node& node);
  void emit_conversion(const Node& node);
  void emit_truncation(const Node& node);
  void emit_three_way_comparison(const Node& node);
  void compare_floating_point(const Node* a, const Node* b);

  // --- comparisons.cpp ---

  // Sets the flags for a test of integers.
  void compare(const Node& node);
  void jump_if(const Node& node, bool holds, const Label& target);
  void jump_if(Condition condition, const Label& target);
  void jump_if_floating_point(const Test& test, const Label& target);
  void jump_if_subtype(const Node& node, bool is_subtype, const Label& target);
  void emit_select(const Node& node);
  void emit_is_subtype(const Node& node);

  // --- memory.cpp ---

  // Of what a node loads or stores. An element's address may be in rax.
  RegExp address_of(const Node& access);
  Address memory_at(const Node& access);
  void emit_load(const Node& node);
  // Of a register, or of what a slot holds.
  void emit_shade(const auto& ref) {
    Label& done = new_label();
    test_marking();
    jnz(out_of_line([this, ref, &done] {
      shade_now(ref, stubs_);
      jmp(done);
    }));
    L(done);
  }
  void emit_store(const Node& node);
  void emit_atomic(const Node& node);
  void dirty_cards(const Node& instance, Place place);
  void emit_new_instance(const Node& node);
  void emit_new_instance_of(const Node& node);
  void emit_new_array(const Node& node);
  void emit_new_multi_array(const Node& node);
  void emit_monitor(const Node& node);

  // --- kernels.cpp ---

  void emit_kernel(const Node& node);

  // --- calls.cpp ---

  void emit_parameter(const Node& node);
  void pass_arguments(const Node& call);
  void select_from_itable(const Method& resolved, const Label& returned);
  void emit_call(const Node& node);
  void emit_routine_call(const Node& node);
  // With both arguments pushed.
  void enter_runtime(jit::RuntimeCall call);
  void call_runtime(jit::RuntimeCall call, std::span<Node* const> arguments);
  Label& slow_path(jit::RuntimeCall call, std::span<Node* const> arguments, const Label& done);
  // Sends an exception where the current node wants it.
  void check_exception();
  void set_pending(const Node* exception);
  void emit_trap(Trap trap);
  Label& trap_label(Trap trap);

  // --- safepoints.cpp ---

  // At the return address of the call just written.
  void add_safepoint(jit::Safepoint::Resume resume, Trap trap = Trap::none);
  std::uint32_t describe_state();
  jit::Location locate(const Node* value, const FrameState& innermost) const;
  std::uint32_t object_index(const Node* object) const;

  struct DeferredCode {
    Label* label;
    const Node* node;
    std::function<void()> emit;
  };

  struct JumpTable {
    const Node* node;
    std::size_t relocation;  // that is to hold its address
  };

  Graph& graph_;
  const RegisterAssignment& assignment_;
  const jit::Stubs& stubs_;
  jit::Compilation& compilation_;
  std::string* listing_ = nullptr;
  std::size_t listed_size_ = 0;
  std::uint32_t frame_size_ = 0;

  const Node* node_ = nullptr;
  const Step* step_ = nullptr;
  const Block* next_block_ = nullptr;

  std::deque<Label> labels_;
  std::vector<Label> block_labels_;
  std::vector<std::uint32_t> block_offsets_;
  std::vector<bool> is_skipped_;  // by block: it would be only a jump
  Label unwind_;
  std::deque<DeferredCode> deferred_;
  std::map<std::int64_t, Label> pool_;
  std::vector<JumpTable> jump_tables_;
  NodeMap<std::uint32_t> state_indexes_;  // counting from 1
};

}  // namespace insula::vm::opt
