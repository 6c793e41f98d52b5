#include "classfile/parser/attribute_parser.h"

#include <algorithm>

#include "classfile/parser/flag_rules.h"

namespace insula::vm {
namespace {

template <class... Kinds>
constexpr std::uint32_t kind_set(Kinds... kinds) {
  return ((std::uint32_t{1} << static_cast<int>(kinds)) | ...);
}

// Where each attribute means something (JVMS table 4.7-C). Elsewhere it is skipped.
namespace attributes_of {
using enum AttributeKind;
constexpr std::uint32_t component = kind_set(signature, visible_annotations, invisible_annotations,
                                             visible_type_annotations, invisible_type_annotations);
constexpr std::uint32_t instance_field = component | kind_set(synthetic, deprecated);
constexpr std::uint32_t static_field = instance_field | kind_set(constant_value);
constexpr std::uint32_t method =
    instance_field | kind_set(code, exceptions, method_parameters, visible_parameter_annotations,
                              invisible_parameter_annotations, annotation_default);
constexpr std::uint32_t bytecode =
    kind_set(line_number_table, local_variable_table, local_variable_type_table, stack_map_table);
constexpr std::uint32_t class_ =
    instance_field | kind_set(source_file, source_debug_extension, inner_classes, enclosing_method, bootstrap_methods,
                              nest_host, nest_members, record, permitted_subclasses);
}  // namespace attributes_of

constexpr std::uint32_t repeatable_attributes = kind_set(
    AttributeKind::line_number_table, AttributeKind::local_variable_table, AttributeKind::local_variable_type_table,
    AttributeKind::exceptions, AttributeKind::synthetic, AttributeKind::deprecated);

void skip_rest(ClassReader& body) { body.take(body.remaining()); }

bool sort_finds_duplicates(std::vector<std::uint64_t>& keys) {
  std::ranges::sort(keys);
  return std::ranges::adjacent_find(keys) != keys.end();
}

// The tag of the constants that can initialize a field of this type.
std::optional<Tag> initializer_tag(std::string_view descriptor) {
  if (descriptor == "Ljava/lang/String;") return Tag::string;
  if (descriptor == "J") return Tag::long_;
  if (descriptor == "D") return Tag::double_;
  if (descriptor == "F") return Tag::float_;
  return descriptor.size() == 1 ? std::optional{Tag::integer} : std::nullopt;
}

}  // namespace

// `read_body` must use up the body of each attribute that it is given.
template <class ReadBody>
Attributes AttributeParser::read_table(ClassReader& reader, std::uint32_t meaningful, ReadBody read_body) {
  const Attributes attributes{reader.position()};
  std::uint32_t seen = 0;
  for (unsigned left = reader.u16(); left > 0; --left) {
    const AttributeKind kind = constants_.attribute_name(reader.u16());
    ClassReader body{reader.take(reader.u32())};
    if ((meaningful & kind_set(kind)) == 0) continue;
    if ((seen & kind_set(kind) & ~repeatable_attributes) != 0) reject_format("Multiple {} attributes", name_of(kind));
    seen |= kind_set(kind);
    read_body(kind, body);
    if (body.remaining() != 0) reject_format("The {} attribute has the wrong length", name_of(kind));
  }
  return attributes;
}

void AttributeParser::read_common(AttributeKind kind, ClassReader& body) {
  if (kind == AttributeKind::signature || kind == AttributeKind::source_file) {
    constants_.expect(body.u16(), Tag::utf8, name_of(kind));
  } else if (kind != AttributeKind::synthetic && kind != AttributeKind::deprecated) {
    skip_rest(body);  // annotations and stack maps are checked by their readers (JVMS 4.8)
  }
}

void AttributeParser::read_class_list(ClassReader& body, AttributeKind kind) {
  for (unsigned left = body.u16(); left > 0; --left) constants_.expect(body.u16(), Tag::class_, name_of(kind));
}

void AttributeParser::read_for_field(ClassReader& reader, FieldInfo& field) {
  const std::uint32_t meaningful =
      field.flags.is_static() ? attributes_of::static_field : attributes_of::instance_field;
  field.attributes = read_table(reader, meaningful, [&](AttributeKind kind, ClassReader& body) {
    kind == AttributeKind::constant_value ? read_constant_value(body, field) : read_common(kind, body);
  });
}

void AttributeParser::read_constant_value(ClassReader& body, FieldInfo& field) {
  field.constant_value = body.u16();
  if (image_.constants.tag(field.constant_value) != initializer_tag(field.descriptor)) {
    reject_format("The initial value of field {} is not of its type", field.name);
  }
}

void AttributeParser::read_for_method(ClassReader& reader, MethodInfo& method) {
  method.attributes = read_table(reader, attributes_of::method, [&](AttributeKind kind, ClassReader& body) {
    if (kind == AttributeKind::code) {
      read_code(body, method);
    } else if (kind == AttributeKind::exceptions) {
      read_class_list(body, kind);
    } else if (kind == AttributeKind::method_parameters) {
      body.take(4 * body.u8());
    } else {
      read_common(kind, body);
    }
  });
  const bool bodiless = method.flags.is_abstract() || method.flags.is_native();
  if (bodiless && method.code.bytes != nullptr) reject_format("Abstract or native method {} has code", method.name);
  if (!bodiless && method.code.bytes == nullptr) reject_format("Method {} has no code", method.name);
}

void AttributeParser::read_code(ClassReader& body, MethodInfo& method) {
  Code& code = method.code;
  code.max_stack = body.u16();
  code.max_locals = body.u16();
  if (code.max_locals < method.argument_slots) reject_format("The arguments of {} do not fit its locals", method.name);
  const std::uint32_t length = body.u32();
  if (length == 0 || length > UINT16_MAX) reject_format("Invalid code length {} in method {}", length, method.name);
  code.length = length;
  code.bytes = body.take(length).data();

  code.handler_count = body.u16();
  body.take(8 * code.handler_count);
  for (unsigned i = 0; i < code.handler_count; ++i) {
    const ExceptionHandler entry = code.handler(i);
    if (entry.start >= entry.end || entry.end > Bci{code.length} || entry.handler >= Bci{code.length}) {
      reject_format("Illegal exception table entry in method {}", method.name);
    }
    constants_.expect_or_zero(entry.catch_type, Tag::class_, "a catch type");
  }

  variables_.clear();
  generic_variables_.clear();
  read_table(body, attributes_of::bytecode, [&](AttributeKind kind, ClassReader& table) {
    if (kind == AttributeKind::stack_map_table) {
      skip_rest(table);
    } else if (kind != AttributeKind::line_number_table) {
      read_variables(table, code, kind);
    } else {
      const ByteSpan lines = table.take(4 * table.u16());
      for (std::size_t at = 0; at < lines.size(); at += 4) {
        if (read_u16(&lines[at]) >= code.length)
          reject_format("A line of method {} lies outside its code", method.name);
      }
    }
  });
  if (image_.major_version >= class_version::java_5 && !variables_.empty()) match_variables();
}

void AttributeParser::read_variables(ClassReader& body, const Code& code, AttributeKind kind) {
  const bool generic = kind == AttributeKind::local_variable_type_table;
  for (unsigned left = body.u16(); left > 0; --left) {
    const std::uint8_t* entry = body.take(10).data();
    const unsigned start = read_u16(entry);
    const std::uint16_t name = read_u16(entry + 4);
    const std::uint16_t type = read_u16(entry + 6);
    const unsigned slot = read_u16(entry + 8);
    const std::string_view text = constants_.text(name, TextRole::field_name);
    if (!constants_.is_strict()) continue;

    unsigned last_slot = slot;
    if (generic) {
      constants_.expect(type, Tag::utf8, "a local variable's signature");
    } else {
      last_slot += slots_of(kind_of(constants_.text(type, TextRole::field_descriptor))) - 1;
    }
    if (start >= code.length || start + read_u16(entry + 2) > code.length || last_slot >= code.max_locals) {
      reject_format("Local variable {} lies outside its method's code or frame", text);
    }
    (generic ? generic_variables_ : variables_)
        .push_back(VariableKey{read_u32(entry)} << 32 | unsigned{name} << 16 | slot);
  }
}

void AttributeParser::match_variables() {
  if (sort_finds_duplicates(variables_) || sort_finds_duplicates(generic_variables_)) {
    reject_format("A local variable is described twice");
  }
  if (!std::ranges::includes(variables_, generic_variables_)) {
    reject_format("A LocalVariableTypeTable entry matches none in the LocalVariableTable");
  }
}

void AttributeParser::read_for_class(ClassReader& reader) {
  unsigned nest_attributes = 0;
  image_.attributes = read_table(reader, attributes_of::class_, [&](AttributeKind kind, ClassReader& body) {
    switch (kind) {
      case AttributeKind::inner_classes:
        return read_inner_classes(body);
      case AttributeKind::bootstrap_methods:
        return read_bootstrap_methods(body);
      case AttributeKind::record:
        return read_record(body);
      case AttributeKind::enclosing_method:
        constants_.expect(body.u16(), Tag::class_, name_of(kind));
        constants_.expect_or_zero(body.u16(), Tag::name_and_type, name_of(kind));
        return;
      case AttributeKind::nest_host:
        ++nest_attributes;
        constants_.expect(body.u16(), Tag::class_, name_of(kind));
        return;
      case AttributeKind::nest_members:
        ++nest_attributes;
        return read_class_list(body, kind);
      case AttributeKind::permitted_subclasses:
        if (image_.flags.is_final()) reject_format("A final class has a PermittedSubclasses attribute");
        return read_class_list(body, kind);
      default:
        return read_common(kind, body);
    }
  });
  if (nest_attributes > 1) reject_format("Conflicting NestHost and NestMembers attributes");
  if (image_.bootstrap_methods.size() < constants_.bootstrap_methods_needed()) {
    reject_format("Missing bootstrap method {}", constants_.bootstrap_methods_needed() - 1);
  }
}

void AttributeParser::read_inner_classes(ClassReader& body) {
  const std::uint16_t version = image_.major_version;
  std::vector<std::uint64_t> entries;
  for (unsigned left = body.u16(); left > 0; --left) {
    const std::uint64_t inner = constants_.expect(body.u16(), Tag::class_, "an inner class");
    const std::uint64_t outer = body.u16();
    if (outer != 0) constants_.plain_class(outer, "an outer class");
    const std::uint64_t name = constants_.expect_or_zero(body.u16(), Tag::utf8, "an inner class's name");
    const AccessFlags flags = inner_class_flags(body.u16(), version);
    if (!constants_.is_strict()) continue;

    if (inner == outer) reject_format("Class {} is its own outer class", image_.constants.class_name(inner));
    if (flags.has_any(AccessFlags::module) || !are_legal_class_flags(flags, version)) {
      reject_format("Illegal modifiers {:#x} of inner class {}", flags.bits, image_.constants.class_name(inner));
    }
    entries.push_back(inner << 48 | outer << 32 | name << 16 | flags.bits);
  }
  if (version < class_version::java_5) {
    skip_rest(body);
  } else if (sort_finds_duplicates(entries)) {
    reject_format("Duplicate entry in the InnerClasses attribute");
  }
}

void AttributeParser::read_bootstrap_methods(ClassReader& body) {
  image_.bootstrap_methods.resize(body.u16());
  for (BootstrapMethod& method : image_.bootstrap_methods) {
    method.handle = constants_.expect(body.u16(), Tag::method_handle, "a bootstrap method");
    method.arguments.resize(body.u16());
    for (std::uint16_t& argument : method.arguments) {
      argument = body.u16();
      if (!is_loadable(image_.constants.tag(argument))) reject_format("Constant {} is no bootstrap argument", argument);
    }
  }
}

void AttributeParser::read_record(ClassReader& body) {
  for (unsigned left = body.u16(); left > 0; --left) {
    constants_.text(body.u16(), TextRole::field_name);
    constants_.text(body.u16(), TextRole::field_descriptor);
    read_table(body, attributes_of::component, [&](AttributeKind kind, ClassReader& part) { read_common(kind, part); });
  }
}

}  // namespace insula::vm
