// The nodes of the graph. A node is an operation and the value that it gives. It does not know its users: a pass that
// finds it redundant names its replacement, and users follow that when they are next visited.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "jit/opt/ir/condition.h"
#include "jit/opt/ir/facts.h"
#include "jit/profile.h"
#include "jit/routines/routines.h"

namespace insula::vm::opt {

using jit::Trap;
struct Block;
struct Kernel;
struct Node;

enum class Type : std::uint8_t { none, int_, long_, float_, double_, ref };
inline constexpr std::string_view type_names[] = {"none", "int", "long", "float", "double", "ref"};

constexpr bool is_floating_point(Type type) { return type == Type::float_ || type == Type::double_; }
constexpr bool is_wide(Type type) { return type == Type::long_ || type == Type::double_; }

// As the operand stack holds it.
constexpr Type type_of(Kind kind) {
  using enum Type;
  constexpr Type types[] = {int_, int_, float_, double_, int_, int_, int_, long_, none, ref};
  return types[static_cast<int>(kind)];
}

constexpr Kind kind_for(Type type) {
  constexpr Kind kinds[] = {Kind::void_, Kind::int_, Kind::long_, Kind::float_, Kind::double_, Kind::reference};
  return kinds[static_cast<int>(type)];
}

// Of an array's elements: one instruction loads both bytes and booleans.
constexpr Kind access_kind(Kind kind) { return kind == Kind::boolean ? Kind::byte : kind; }

enum class Op : std::uint8_t {
#define OP(name, traits) name,
#include "jit/opt/ir/ops.def"
#undef OP
};

namespace trait {
enum : std::uint16_t {
  plain = 0,
  floating = 1 << 0,
  pure = 1 << 1,  // depends on its inputs alone, and may move up as far as they and its anchor allow
  commutative = 1 << 2,
  tests = 1 << 3,   // has a `condition` on its first two inputs
  reads = 1 << 4,   // like pure, but depends on memory too
  effect = 1 << 5,  // stays, though nothing uses its value
  writes = 1 << 6 | effect,
  clobbers = 1 << 7,   // nothing that was known of memory holds after it
  slow_path = 1 << 8,  // may enter the VM, which keeps every register
  calls = 1 << 9,      // destroys registers
  ends_block = 1 << 10 | effect,
};

inline constexpr std::uint16_t of_op[] = {
#define OP(name, traits) traits,
#include "jit/opt/ir/ops.def"
#undef OP
};
}  // namespace trait

std::string_view name_of(Op op);

enum class Rounding : std::uint8_t { nearest, down, up };

// x86 orders everything but a store before a load, so only `full` is an instruction.
enum class Fence : std::uint8_t { ordering, full };

// Where an exception goes that a node leaves pending.
enum class OnThrow : std::uint8_t {
  trap,    // to the interpreter, as none has been seen here
  error,   // to the interpreter, however often one comes
  unwind,  // out of the method: no handler covers the node, and no lock is held
  branch,  // to the if_thrown that follows the node
  ignore,  // on to the next node, which catches it: the node always throws
};

// What the fields of an allocation that is gone hold at some point.
struct Snapshot {
  struct Entry {
    std::uint32_t offset;
    Kind kind;
  };

  Node* object;  // a virtual_object: its class, and in `immediate` an array's length
  std::span<const Entry> entries;
  std::span<Node*> values;  // by entry; null for zero
};

// Of an activation's locks, by position: those that are not taken, since an older one is on the same object.
using Reentries = std::bitset<64>;

// What the interpreter needs to take over one activation.
struct FrameState {
  FrameState* caller = nullptr;  // in its call of this one
  Method* method = nullptr;
  Bci bci{};
  std::uint16_t lock_count = 0;
  bool has_method_lock = false;  // the first of the locks
  Reentries reentries;
  // The locals, the operands, and the objects that are locked. Null where a slot is dead.
  std::span<Node*> values;
  // In the innermost state only: every virtual object that the chain names.
  std::span<Snapshot> snapshots;

  std::span<Node*> slots() const { return values.first(values.size() - lock_count); }
  std::span<Node*> locks() const { return values.last(lock_count); }

  // Gives a reference to each value of the chain.
  template <class Visit>
  void for_each_value(Visit visit) const {
    const auto visit_all = [&](std::span<Node*> nodes) {
      for (Node*& node : nodes) {
        if (node != nullptr) visit(node);
      }
    };
    for (const Snapshot& snapshot : snapshots) visit_all(snapshot.values);
    for (const FrameState* state = this; state != nullptr; state = state->caller) visit_all(state->values);
  }
};

struct Node {
  Op op;
  Type type = Type::none;
  Condition condition{};
  Kind kind{};
  Trap trap = Trap::none;
  OnThrow on_throw{};
  bool is_volatile : 1 = false;         // of a load: it is neither dropped nor moved
  bool is_immutable : 1 = false;        // of a field's access: only a constructor writes the field
  bool needs_barrier : 1 = false;       // of a store
  bool is_initializing : 1 = false;     // of a store: no safepoint lies between it and its object's allocation
  bool is_taken_for_young : 1 = false;  // of a new instance: a store into it has no barrier
  bool keeps_checks : 1 = false;        // of a jump into a loop: a range_guess has failed there
  bool is_fused : 1 = false;            // its one user does its work, as an operand of an instruction
  std::uint32_t id = 0;

  std::span<Node*> inputs;
  std::int64_t immediate = 0;
  union {
    const void* payload = nullptr;
    Class* klass;
    Method* method;
    const Field* field;
    Ref* object;  // a handle's slot
    const jit::Routine* routine;
    const Kernel* kernel;
    const std::span<std::uint16_t>* table;
  };
  // The guard that makes the node safe to run, or the graph's pin. Null if its inputs' facts do.
  Node* anchor = nullptr;
  FrameState* state = nullptr;

  Facts facts;
  Block* block = nullptr;
  Node* replacement = nullptr;

  bool has(std::uint16_t traits) const { return (trait::of_op[static_cast<int>(op)] & traits) == traits; }
  bool is(Op other) const { return op == other; }
  Node* input(std::size_t index) const { return inputs[index]; }

  bool is_constant() const { return op == Op::constant; }
  bool is_constant(std::int64_t bits) const { return is_constant() && immediate == bits; }
  bool is_null() const { return is_constant() && type == Type::ref; }
  bool is_allocation() const { return op == Op::new_instance || op == Op::new_array; }
  bool has_effect() const { return has(trait::effect) || is_volatile; }
  bool clobbers_memory() const {
    return has(trait::clobbers) || is_volatile || (op == Op::call_routine && routine->writes_fields);
  }

  // The constant by which the value exceeds `base`, wrapping aside, if it is `base` or such a sum.
  std::optional<std::int64_t> offset_from(const Node& base) const {
    if (this == &base) return 0;
    if (op != Op::add || inputs[0] != &base || !inputs[1]->is_constant()) return std::nullopt;
    return inputs[1]->immediate;
  }

  // The value itself, whatever has been learned about it.
  Node* origin() {
    Node* node = this;
    while (node->op == Op::refine) node = node->inputs[0];
    return node;
  }
};

inline Node* resolved(Node* node) {
  while (node->replacement != nullptr) node = node->replacement;
  return node;
}

// A guard that holds by its inputs' facts alone is replaced by a constant, which anchors nothing.
inline Node* as_anchor(Node* proof) { return proof->is_constant() ? nullptr : proof; }

// A condition on two values.
struct Test {
  Condition condition;
  Node* a;
  Node* b;

  static Test of(const Node& node) { return {node.condition, node.input(0), node.input(1)}; }

  Test negated() const {
    const Condition opposite = negated_for_integers(condition);
    return {is_floating_point(a->type) ? toggle_unordered(opposite) : opposite, a, b};
  }
  Test mirrored() const { return {opt::mirrored(condition), b, a}; }
};

}  // namespace insula::vm::opt
