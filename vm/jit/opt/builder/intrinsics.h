#pragma once

#include "jit/opt/builder/parser.h"

namespace insula::vm::opt {

// The methods of the JDK that become nodes, in place of their bytecode or their native code.
//
// Each function gives the result, the graph's pin if the method has none, or null to decline; then it has had no
// effect, and the method is called as usual. One that needs a trap to be rare declines once the trap has been taken.
class Intrinsics {
 public:
  Intrinsics(Parser& parser, Method& method, Arguments& arguments);

  Node* expand();

 private:
  using Expansion = Node* (Intrinsics::*)();

  struct Entry {
    std::string_view name;
    Expansion expansion;
  };

  static std::span<const Entry> entries_of(std::string_view class_name);

  Node* argument(std::size_t index) const { return builder_.refined(arguments_[index]); }
  Node* nothing() { return graph_.pin(); }
  Node* boolean(bool value) { return graph_.int_constant(value ? 1 : 0); }
  Type result_type() const { return type_of(method_.info->result); }
  bool may_guard() const { return parser_.may_guess(Trap::intrinsic); }
  Node* guard(const Test& test) { return parser_.guard(test, Trap::intrinsic); }
  Node* non_null(std::size_t index);
  // One value for the two ways of a test, each of which is computed on its own path.
  Node* either(const Test& test, float probability, FunctionRef<Node*()> if_true, FunctionRef<Node*()> if_false);

  // --- Numbers ---

  template <Op op>
  Node* unary();
  template <Op op>
  Node* bit_operation();
  template <Condition condition>
  Node* extremum();
  template <Rounding rounding>
  Node* round();
  Node* absolute();
  Node* multiply_high();
  Node* rotate_left();
  Node* rotate_right();
  Node* check_index();
  Node* multiply_magnitudes();
  Node* base64_block();

  // --- Objects and classes ---

  Node* construct_object();
  Node* construct_builder();
  Node* get_class();
  Node* identity_hash();
  Node* clone();
  Node* clone_any_subclass();
  Node* is_instance();
  Node* is_assignable_from();
  Node* is_interface();
  Node* is_array();
  Node* is_primitive();
  Node* superclass();
  Node* modifiers();
  Node* class_access_flags();
  Node* caller_class();
  Node* new_array();
  Node* array_length();
  Node* copy_array();
  Node* current_thread();
  Node* spin_wait();
  Node* refers_to();
  Node* keep_alive();
  Node* first_argument() { return argument(0); }
  Node* is_compile_constant();
  Node* access_char();

  // --- Unsafe ---

  Node* unsafe();
  Node* allocate_instance();
  Node* unsafe_load(Kind kind, bool is_volatile);
  Node* unsafe_store(Kind kind, bool is_volatile);
  Node* unsafe_update(Op op, Kind kind);
  const Field* field_at(Kind kind) const;
  Node& raw_access(Op op, Kind kind, std::initializer_list<Node*> inputs);

  Parser& parser_;
  Builder& builder_;
  Graph& graph_;
  Environment& environment_;
  Method& method_;
  Arguments& arguments_;
};

}  // namespace insula::vm::opt
