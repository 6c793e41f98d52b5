// Turns the bytecode of one activation into nodes. An inlined call is another Parser on the same Builder.
//
// The bytecode is read once, from top to bottom, and a jump leaves its path waiting at the target. Only code that a
// path reaches is read, so what constants or the profile rule out costs nothing. A loop that is entered below its
// header, as by on-stack replacement, is first read from there on as straight code: the graph is always reducible.
#pragma once

#include <map>

#include "jit/opt/builder/builder.h"
#include "jit/stubs.h"

namespace insula::vm::opt {

// One node for each value, however many slots it takes.
using Arguments = std::vector<Node*>;

class Parser : Immovable {
 public:
  static void parse_method(Builder& builder, Method& method);
  static void parse_from_loop(Builder& builder, Method& method, Bci header);

 private:
  friend class Intrinsics;
  friend class SwitchLowering;

  struct OpenLoop {
    Bci bci;
    std::vector<Path> back_edges;
  };

  Parser(Builder& builder, Method& method, const Parser* caller, FrameState* caller_state);

  // --- parser.cpp: the walk, and the frame ---

  void enter(const Arguments& arguments);
  void parse_all();
  void parse_span(Bci begin, Bci end);
  void parse_loop(const MethodFlow::LoopSpan& span);
  void open_loop(const MethodFlow::LoopSpan& span);
  float expected_rounds(const MethodFlow::LoopSpan& span) const;
  void take_waiting_paths(Bci bci);
  void join_at(Bci bci, std::span<Path> paths);
  void start_instruction(Bci bci);
  void jump_to(Bci target);

  void push(Node* value);
  Node* pop(Type type);
  Node* peek(unsigned depth) const { return path_.slots[path_.slots.size() - 1 - depth]; }
  void set_local(unsigned index, Node* value);

  // With the path's slots as they are.
  FrameState* state_at(Bci bci);
  // Before the current instruction, which must not yet have had an effect.
  FrameState* state_before();
  FrameState* make_state(Bci bci, std::span<Node* const> operands);

  // Whether to make a guess at the current instruction that fails in that trap.
  bool may_guess(Trap trap) const;
  bool may_prune() const { return is_mature_ && may_guess(Trap::unreached); }
  Node* guard(const Test& test, Trap trap);
  void trap(Trap reason);
  void refuse_if_still_unresolved() const;
  void trap_unresolved();
  void trap_unless_null(Node* object);
  // Null, and the path has ended, if the instruction's constant is not ready for that use.
  template <class T>
  T* resolved_constant(Use use) {
    T* target = method_.holder->resolved[instruction_.index].get<T>(use);
    if (target == nullptr) trap_unresolved();
    return target;
  }
  Bci bci() const { return instruction_.bci; }

  // --- instructions.cpp ---

  void parse_instruction();
  void parse_by_traits();
  void load_constant();
  void shuffle();
  void arithmetic();
  void divide(Op op, Node* a, Node* b);
  void convert();
  void branch();
  void branch_on(const Test& test);
  void return_value();

  // --- switches.cpp ---

  void parse_switch();

  // --- objects.cpp ---

  void access_field();
  void access_scoped_field(const Field& field, bool is_store);
  Node* load_field(Node* base, const Field& field, bool is_volatile);
  Node* shaded_if_weak(Node* value, const Field* field);
  Node& field_store(Node* base, const Field& field, Node* value);
  void store_field(Node* base, const Field& field, Node* value, bool is_volatile);
  void fence(Fence fence);
  void load_element(Kind kind);
  void store_element(Kind kind);
  Node& element_access(Op op, Kind kind, Node* array, Node* index, Node* value);
  void check_array_store(Node* array, Node* value);
  void check_cast();
  void instance_of();
  void guess_operand_class(Node* object);
  Path fork_on_null(Node* object);
  Node* new_instance(Class& klass);
  Node* new_array(Node* array_class, Node* length);
  void new_array();
  Node* try_new_table(Class& klass);
  void new_multi_array();
  bool holds_lock(const Node* object) const;
  void lock(Node* object, Bci resume);
  void unlock(Node* object, Bci resume);
  void exit_monitor();

  // --- exceptions.cpp ---

  // Goes on where the test holds, and gives the anchor. Elsewhere the instruction throws, by that call.
  Node* check(const Test& test, Trap trap, jit::RuntimeCall raise, std::initializer_list<Node*> arguments = {});
  Node* null_checked(Node* object);
  // Adds a node that may throw, and sees to its exception.
  Node* add_throwing(Node& node);
  Node* add_slow_path(Node& node, FrameState* state);
  bool is_covered() const;
  void throw_pending();
  void throw_value(Node* exception);
  void leave_with(Node* exception);

  // --- calls.cpp ---

  void invoke();
  void invoke_linked(const LinkedCall& site);
  std::string_view site_descriptor() const;
  Arguments pop_arguments(bool has_receiver);
  void call_selected(Method& resolved, Class* named, Arguments& arguments, const jit::TypeProfile& types);
  Method* sole_target(Method& resolved, Class* named, Node* receiver);
  void call_by_profile(Method& resolved, Arguments& arguments, const jit::TypeProfile& types);
  void call(Method& target, Arguments& arguments);
  bool try_link(Method& linker, Arguments& arguments);
  Node* call_routine(const jit::Routine& routine, Type result, std::span<Node* const> arguments);
  void emit_call(Method& target, Dispatch dispatch, const Arguments& arguments);
  // Goes on after the invoke instruction.
  void finish_call(Node* result);

  // --- inlining.cpp ---

  bool should_inline(Method& target) const;
  void inline_call(Method& target, const Arguments& arguments);

  // --- intrinsics.cpp ---

  bool try_intrinsic(Method& target, Arguments& arguments);

  Builder& builder_;
  Graph& graph_;
  Environment& environment_;
  Path& path_;

  Method& method_;
  const Code& code_;
  const MethodFlow& flow_;
  const jit::Profile profile_;
  const bool is_mature_;  // a count of zero means something
  const Parser* const caller_;
  FrameState* const caller_state_;
  bool is_caller_covered_ = false;
  bool has_method_lock_ = false;
  bool began_in_loop_ = false;  // by on-stack replacement

  Instruction instruction_;
  std::vector<Node*> operands_before_;  // the stack as the instruction found it
  FrameState* state_before_ = nullptr;
  std::map<Bci, std::vector<Path>> waiting_;
  const MethodFlow::LoopSpan* innermost_span_ = nullptr;
  std::vector<OpenLoop> open_loops_;  // those that have their header

  // How an inlined activation ends. A path's slots are then the result, if there is one, or the exception.
  std::vector<Path> returns_;
  std::vector<Path> throws_;
};

}  // namespace insula::vm::opt
