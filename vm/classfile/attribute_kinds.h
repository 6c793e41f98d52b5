// The attributes that the VM knows (JVMS 4.7), and the class files in which each means something.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "classfile/class_image.h"

namespace insula::vm {

enum class AttributeKind : std::uint8_t {
  code,
  line_number_table,
  local_variable_table,
  stack_map_table,
  local_variable_type_table,
  signature,
  exceptions,
  source_file,
  inner_classes,
  constant_value,
  method_parameters,
  visible_annotations,
  invisible_annotations,
  visible_parameter_annotations,
  invisible_parameter_annotations,
  visible_type_annotations,
  invisible_type_annotations,
  annotation_default,
  bootstrap_methods,
  enclosing_method,
  nest_host,
  nest_members,
  record,
  permitted_subclasses,
  source_debug_extension,
  synthetic,
  deprecated,
  unknown,
};

std::string_view name_of(AttributeKind kind);

// `unknown` also for an attribute that came after this version of the class file.
AttributeKind attribute_kind(std::string_view name, std::uint16_t major_version);

// The body of the first such attribute, unless the file is older than the attribute.
std::optional<ByteSpan> find_attribute(const ClassImage& image, Attributes of, AttributeKind kind);

}  // namespace insula::vm
