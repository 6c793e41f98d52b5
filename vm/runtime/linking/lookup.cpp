#include "runtime/linking/lookup.h"

#include <algorithm>

namespace insula::vm {

Field* lookup_field(const Class& klass, NameAndType field) {
  if (Field* declared = klass.declared_field(field)) return declared;
  // Only a branch that has the field is entered, or a ladder of diamonds would take exponential time.
  const auto declares_it = [&](const InterfaceTable& table) {
    return table.interface->declared_field(field) != nullptr;
  };
  for (const Class* interface : klass.interfaces) {
    if (interface->declared_field(field) != nullptr || std::ranges::any_of(interface->itable, declares_it))
      return lookup_field(*interface, field);
  }
  return klass.super != nullptr ? lookup_field(*klass.super, field) : nullptr;
}

Method* lookup_method(const Class& klass, NameAndType method) {
  if (Method* declared = klass.declared_method(method)) return declared;
  if (method.name == "<init>") return nullptr;
  for (const Class* holder = klass.super; holder != nullptr; holder = holder->super) {
    Method* inherited = holder->declared_method(method);
    // An interface has only the public instance methods of Object.
    if (inherited != nullptr &&
        (!klass.is_interface() || (inherited->flags.is_public() && !inherited->flags.is_static())))
      return inherited;
  }
  const std::vector<Method*> candidates = most_specific_methods(klass, method);
  if (candidates.empty()) return nullptr;
  const auto with_code =
      std::ranges::find_if(candidates, [](const Method* candidate) { return !candidate->flags.is_abstract(); });
  return with_code != candidates.end() ? *with_code : candidates.front();
}

std::vector<Method*> most_specific_methods(const Class& klass, NameAndType method) {
  std::vector<Method*> found;
  for (const InterfaceTable& table : klass.itable) {
    Method* candidate = table.interface->declared_method(method);
    if (candidate == nullptr || candidate->dispatch != Dispatch::itable) continue;
    if (std::ranges::any_of(found, [&](const Method* other) { return other->holder->is_subtype_of(*table.interface); }))
      continue;
    std::erase_if(found, [&](const Method* other) { return table.interface->is_subtype_of(*other->holder); });
    found.push_back(candidate);
  }
  return found;
}

Method* signature_polymorphic_method(const Class& klass, std::string_view name) {
  if (klass.name != "java/lang/invoke/MethodHandle" && klass.name != "java/lang/invoke/VarHandle") return nullptr;
  const auto found = std::ranges::find_if(klass.methods, [&](const Method& method) {
    return method.name() == name && method.flags.is_native() && method.flags.has_any(AccessFlags::varargs);
  });
  return found != klass.methods.end() ? &*found : nullptr;
}

}  // namespace insula::vm
