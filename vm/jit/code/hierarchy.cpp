#include "jit/code/hierarchy.h"

#include "jit/compilation.h"
#include "model/arena.h"

namespace insula::vm::jit {
namespace {

constexpr ClassId several_subtypes{1};

}  // namespace

void for_each_supertype(Class& klass, FunctionRef<void(Class&)> visit) {
  for (Class* ancestor = &klass; ancestor != nullptr; ancestor = ancestor->super) visit(*ancestor);
  for (const InterfaceTable& table : klass.itable) visit(*table.interface);
}

void add_to_hierarchy(Class& klass) {
  if (klass.is_interface() || klass.flags.is_abstract()) return;
  for_each_supertype(klass, [&](Class& super) {
    ClassId known = ClassId::none;
    if (!super.concrete_subtype.compare_exchange_strong(known, klass.id())) super.concrete_subtype = several_subtypes;
  });
}

void forget_dead_subtype(Class& klass) {
  const Class* subtype = sole_concrete_subtype(klass);
  if (subtype != nullptr && !subtype->arena->is_marked()) klass.concrete_subtype = ClassId::none;
}

// The supertypes of arrays have several concrete subtypes before anything is compiled.
Class* sole_concrete_subtype(const Class& klass) {
  const ClassId known = klass.concrete_subtype;
  return known == several_subtypes || klass.is_array() ? nullptr : class_with_id(known);
}

}  // namespace insula::vm::jit
