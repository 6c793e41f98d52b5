#include "classfile/descriptor.h"

#include <algorithm>
#include <utility>

#include "classfile/parser/name_rules.h"

namespace insula::vm {

std::string dotted(std::string_view internal_name) {
  std::string name{internal_name};
  std::ranges::replace(name, '/', '.');
  return name;
}

std::string slashed(std::string_view binary_name) {
  std::string name{binary_name};
  std::ranges::replace(name, '.', '/');
  return name;
}

std::string source_name(std::string_view descriptor) {
  const std::size_t dimensions = descriptor.find_first_not_of('[');
  const std::string_view element = descriptor.substr(dimensions);
  const Kind kind = kind_of(element);
  std::string name = kind == Kind::reference ? dotted(class_name_of(element)) : std::string{name_of(kind)};
  for (std::size_t i = 0; i < dimensions; ++i) name += "[]";
  return name;
}

std::string source_signature(std::string_view class_name, std::string_view name, std::string_view descriptor) {
  std::string text = source_name(result_type(descriptor)) + ' ' + dotted(class_name) + '.';
  text.append(name) += '(';
  std::string_view separator;
  for (const std::string_view type : Parameters{descriptor}) {
    text.append(std::exchange(separator, ", ")) += source_name(type);
  }
  return text + ')';
}

bool is_class_name(std::string_view text) { return NameRules{}.is_class_name(text); }
bool is_field_descriptor(std::string_view text) { return NameRules{}.is_field_descriptor(text); }
bool is_method_descriptor(std::string_view text) { return NameRules{}.is_method_descriptor(text); }

}  // namespace insula::vm
