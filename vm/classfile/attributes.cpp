#include "classfile/attributes.h"

#include "classfile/attribute_kinds.h"
#include "classfile/bytecode.h"
#include "classfile/parser/flag_rules.h"
#include "classfile/parser/rejection.h"

namespace insula::vm {
namespace {

std::optional<std::string_view> text_attribute(const ClassImage& image, Attributes of, AttributeKind kind) {
  const auto body = find_attribute(image, of, kind);
  return body ? std::optional{image.constants.utf8(read_u16(body->data()))} : std::nullopt;
}

std::optional<std::vector<std::uint16_t>> list_attribute(const ClassImage& image, Attributes of, AttributeKind kind) {
  const auto body = find_attribute(image, of, kind);
  if (!body) return std::nullopt;
  ClassReader reader{*body};
  std::vector<std::uint16_t> list(reader.u16());
  for (std::uint16_t& index : list) index = reader.u16();
  return list;
}

// Gives each entry of the tables of `kind`, of which a method may have several.
template <class Visit>
void for_each_code_entry(const ClassImage& image, const MethodInfo& method, AttributeKind kind, std::size_t entry_size,
                         Visit visit) {
  if (method.code.bytes == nullptr) return;
  method.code.attributes().for_each(image.constants, name_of(kind), [&](ByteSpan body) {
    for (std::size_t at = 2; at < body.size(); at += entry_size) visit(&body[at]);
    return true;
  });
}

}  // namespace

std::optional<std::string_view> source_file(const ClassImage& image) {
  return text_attribute(image, image.attributes, AttributeKind::source_file);
}

std::optional<std::string_view> generic_signature(const ClassImage& image, Attributes of) {
  return text_attribute(image, of, AttributeKind::signature);
}

// Of entries that start at the same place, the first counts for that very instruction and the last for those after it.
std::optional<int> line_number(const ClassImage& image, const MethodInfo& method, Bci bci) {
  std::optional<int> line;
  Bci nearest{0};
  for_each_code_entry(image, method, AttributeKind::line_number_table, 4, [&](const std::uint8_t* entry) {
    const Bci start{read_u16(entry)};
    if (start > bci || start < nearest || (line && nearest == bci)) return;
    nearest = start;
    line = read_u16(entry + 2);
  });
  return line;
}

std::optional<std::string_view> local_variable_name(const ClassImage& image, const MethodInfo& method, unsigned slot,
                                                    Bci bci) {
  std::optional<std::string_view> name;
  for_each_code_entry(image, method, AttributeKind::local_variable_table, 10, [&](const std::uint8_t* entry) {
    const unsigned start = read_u16(entry);
    const bool in_scope = start <= offset_of(bci) && offset_of(bci) < start + read_u16(entry + 2);
    if (!name && in_scope && read_u16(entry + 8) == slot) name = image.constants.utf8(read_u16(entry + 4));
  });
  return name;
}

std::vector<std::uint16_t> declared_exceptions(const ClassImage& image, const MethodInfo& method) {
  return list_attribute(image, method.attributes, AttributeKind::exceptions).value_or(std::vector<std::uint16_t>{});
}

std::optional<std::uint16_t> nest_host(const ClassImage& image) {
  const auto body = find_attribute(image, image.attributes, AttributeKind::nest_host);
  return body ? std::optional{read_u16(body->data())} : std::nullopt;
}

std::vector<std::uint16_t> nest_members(const ClassImage& image) {
  return list_attribute(image, image.attributes, AttributeKind::nest_members).value_or(std::vector<std::uint16_t>{});
}

std::optional<std::vector<std::uint16_t>> permitted_subclasses(const ClassImage& image) {
  return list_attribute(image, image.attributes, AttributeKind::permitted_subclasses);
}

std::vector<InnerClass> inner_classes(const ClassImage& image) {
  const auto body = find_attribute(image, image.attributes, AttributeKind::inner_classes);
  if (!body) return {};
  ClassReader reader{*body};
  std::vector<InnerClass> entries(reader.u16());
  for (InnerClass& entry : entries) {
    entry = {reader.u16(), reader.u16(), reader.u16(), inner_class_flags(reader.u16(), image.major_version)};
  }
  return entries;
}

std::optional<EnclosingMethod> enclosing_method(const ClassImage& image) {
  const auto body = find_attribute(image, image.attributes, AttributeKind::enclosing_method);
  if (!body) return std::nullopt;
  return EnclosingMethod{read_u16(body->data()), read_u16(body->data() + 2)};
}

std::optional<std::vector<RecordComponent>> record_components(const ClassImage& image) {
  const auto body = find_attribute(image, image.attributes, AttributeKind::record);
  if (!body) return std::nullopt;
  ClassReader reader{*body};
  std::vector<RecordComponent> components(reader.u16());
  for (RecordComponent& component : components) {
    component = {image.constants.utf8(reader.u16()), image.constants.utf8(reader.u16()), {reader.position()}};
    for (unsigned left = reader.u16(); left > 0; --left) {
      reader.u16();
      reader.take(reader.u32());
    }
  }
  return components;
}

std::optional<std::vector<MethodParameter>> method_parameters(const ClassImage& image, const MethodInfo& method) {
  const auto body = find_attribute(image, method.attributes, AttributeKind::method_parameters);
  if (!body) return std::nullopt;
  ClassReader reader{*body};
  std::vector<MethodParameter> parameters(reader.u8());
  for (MethodParameter& parameter : parameters) parameter = {reader.u16(), {reader.u16()}};
  return parameters;
}

}  // namespace insula::vm
