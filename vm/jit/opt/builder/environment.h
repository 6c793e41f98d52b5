#pragma once

#include <unordered_map>
#include <unordered_set>

#include "jit/compilation.h"
#include "jit/opt/ir/graph.h"
#include "runtime/class_library.h"
#include "runtime/thread.h"

namespace insula::vm::opt {

// What the builder asks of the running VM, and what the code then takes for granted. For the running state only.
class Environment : Immovable {
 public:
  Environment(Thread& self, Graph& graph, jit::Compilation& compilation);

  const Known& known() const;
  Class* boot_class(std::string_view name) const;
  // No bare Object* may be held across it, nor a Class* that has not been kept.
  void yield_to_pause() { self_.yield_to_pause(); }

  // The class lives while the compiler runs, and the code dies with it.
  Class& keep(Class& klass);
  Node* class_id(Class& klass) { return graph_.class_id(keep(klass)); }

  // There is one node for each object.
  Node* object(Ref ref);
  Node* value(Kind kind, Slot value);
  // Null unless the node is an object; a mirror, for the second.
  static Object* object_in(const Node* node) { return node->is(Op::object) ? decode(*node->object) : nullptr; }
  Class* class_in(const Node* mirror);

  // The value that a field of `base`, or an element of it, will always have. Null if that is not certain.
  Node* constant_field(Node* base, const Field& field, bool may_speculate);
  Node* constant_element(Node* array, const Node* index, Kind kind);
  // Whether nothing but a constructor ever writes the instance field: not even reflection.
  bool is_immutable(const Field& field) const;

  // Of a value whose type is `descriptor` in a member of `holder`.
  Facts declared_facts(const Class& holder, std::string_view descriptor);

  // These answer for the classes loaded so far, and make the code depend on that.
  bool is_never_overridden(Method& method);
  Class* sole_concrete_subtype(Class& klass);

 private:
  std::uint32_t index_of(const Node* object) const;

  Thread& self_;
  Graph& graph_;
  jit::Compilation& compilation_;
  std::vector<Node*> objects_;  // like Compilation::objects
  std::unordered_set<const Class*> kept_;
  std::unordered_set<const void*> depended_on_;
  std::unordered_set<const Node*> stable_arrays_;
  std::unordered_map<const char*, Facts> declared_facts_;  // by the descriptor's place in its image
};

}  // namespace insula::vm::opt
