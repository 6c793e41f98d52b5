// Which texts are names and descriptors (JVMS 4.2, 4.3, 4.4.7). Everything here takes any bytes.
#pragma once

#include <cstdint>
#include <string_view>

#include "classfile/class_image.h"
#include "classfile/descriptor.h"
#include "classfile/versions.h"

namespace insula::vm {

class NameRules {
 public:
  explicit NameRules(std::uint16_t major_version = newest_class_version) : version_(major_version) {}

  bool is_modified_utf8(std::string_view text) const;
  bool is_class_name(std::string_view text) const;
  // A class name or an array descriptor.
  bool is_class_constant(std::string_view text) const;
  bool is_field_name(std::string_view text) const;
  bool is_method_name(std::string_view text) const;
  bool is_field_descriptor(std::string_view text) const;
  bool is_method_descriptor(std::string_view text) const;

 private:
  // Before Java 5, names were identifiers of the language.
  bool wants_identifiers() const { return version_ < class_version::java_5; }
  // Of the field descriptor that `text` starts with, or 0.
  std::size_t type_length(std::string_view text) const;

  std::uint16_t version_;
};

}  // namespace insula::vm
