#include "model/class.h"

#include <fmt/core.h>
#include <algorithm>

namespace insula::vm {
bool Class::search_supertypes(const Class& other) const {
  if (this == &other) return true;
  if (other.is_interface()) return table_for(other) != nullptr;
  if (other.is_array()) return layout == Layout::reference_array && component->is_subtype_of(*other.component);
  const Class* ancestor = this;
  while (ancestor != nullptr && ancestor != &other) ancestor = ancestor->super;
  return ancestor != nullptr;
}

Class& Class::element_class() { return component != nullptr ? component->element_class() : *this; }

Field* Class::declared_field(NameAndType field) const {
  const auto found = std::ranges::find_if(
      fields, [&, hash = member_hash(field)](const Field& own) { return own.info->matches(field, hash); });
  return found != fields.end() ? &*found : nullptr;
}

Method* Class::declared_method(NameAndType method) const {
  if (methods.empty()) return nullptr;
  const std::uint32_t hash = member_hash(method);
  for (std::size_t i = 0; i < methods.size(); ++i) {
    if (image->method_hashes[i] == hash && image->methods[i].matches(method, hash)) return &methods[i];
  }
  return nullptr;
}

std::string Class::external_name() const {
  std::string external = dotted(name);
  const Class* element = this;
  while (element->is_array()) element = element->component;
  if (element->is_hidden) external[external.rfind('+')] = '/';
  return external;
}

std::string Class::descriptor() const {
  if (is_primitive()) return {letter_of(kind)};
  return is_array() ? std::string{name} : fmt::format("L{};", name);
}

std::string Method::signature() const { return source_signature(holder->name, name(), descriptor()); }

}  // namespace insula::vm
