#include "runtime/linking/selection.h"

#include "runtime/exceptions.h"
#include "runtime/linking/access.h"
#include "runtime/linking/lookup.h"
#include "runtime/vm.h"

namespace insula::vm {
namespace {

// The one maximally-specific superinterface method that has code.
Method& select_default(Thread& self, const Class& klass, const Method& resolved) {
  std::vector<Method*> candidates = most_specific_methods(klass, {resolved.name(), resolved.descriptor()});
  std::erase_if(candidates, [](const Method* candidate) { return candidate->flags.is_abstract(); });
  if (candidates.empty()) {
    raise(self, error::abstract_method, "Receiver class {} has no implementation of '{}'", klass.external_name(),
          resolved.signature());
  }
  if (candidates.size() > 1) {
    raise(self, error::incompatible_class_change, "Conflicting default methods: '{}' and '{}'",
          candidates[0]->signature(), candidates[1]->signature());
  }
  return *candidates.front();
}

}  // namespace

Method* nearest_declaration(const Class& klass, const Method& resolved, unsigned excluded) {
  for (const Class* holder = &klass; holder != nullptr; holder = holder->super) {
    Method* method = holder->declared_method({resolved.name(), resolved.descriptor()});
    if (method != nullptr && !method->flags.has_any(excluded)) return method;
  }
  return nullptr;
}

void raise_not_implemented(Thread& self, const Class& receiver, const Class& interface) {
  raise(self, error::incompatible_class_change, "Class {} does not implement the requested interface {}",
        receiver.external_name(), interface.external_name());
}

Method& select_method(Thread& self, Method& resolved, Class& receiver) {
  if (Method* known = try_select_method(resolved, receiver)) return *known;
  const InterfaceTable* table = receiver.table_for(*resolved.holder);
  if (table == nullptr) raise_not_implemented(self, receiver, *resolved.holder);
  Method* selected = nearest_declaration(receiver, resolved, AccessFlags::static_ | AccessFlags::private_);
  if (selected == nullptr) selected = &select_default(self, receiver, resolved);
  if (!selected->flags.is_public())
    raise(self, error::illegal_access, "'{}' implements an interface's method and is not public",
          selected->signature());
  self.vm.loader_constraints.impose(self, *selected->holder, *resolved.holder,
                                    {resolved.name(), resolved.descriptor()});
  table->methods[resolved.table_index].store(selected, std::memory_order_release);
  return *selected;
}

Method& select_special(Thread& self, Class& from, Class& named, Method& resolved) {
  if (resolved.info->is_constructor() || resolved.linker != Linker::none) return resolved;
  const bool is_super_call =
      !named.is_interface() && &named != &from && from.is_subtype_of(named) && !may_access_anything(self.vm, from);
  const Class& start = is_super_call ? *from.super : named;
  Method* selected = nearest_declaration(start, resolved, AccessFlags::static_);
  const bool is_hidden_from_interface =
      selected != nullptr && start.is_interface() && selected->holder != &start && !selected->flags.is_public();
  return selected == nullptr || is_hidden_from_interface ? select_default(self, start, resolved) : *selected;
}

}  // namespace insula::vm
