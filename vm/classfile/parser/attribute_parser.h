// Checks attribute tables (JVMS 4.7), and fills in what the image keeps of them.
#pragma once

#include <cstdint>
#include <vector>

#include "classfile/parser/constant_checker.h"

namespace insula::vm {

class AttributeParser {
 public:
  AttributeParser(ClassImage& image, ConstantChecker& constants) : image_(image), constants_(constants) {}

  void read_for_field(ClassReader& reader, FieldInfo& field);
  void read_for_method(ClassReader& reader, MethodInfo& method);
  void read_for_class(ClassReader& reader);

 private:
  // The start, length, name and slot of a local variable, which identify it.
  using VariableKey = std::uint64_t;

  template <class ReadBody>
  Attributes read_table(ClassReader& reader, std::uint32_t meaningful, ReadBody read_body);
  void read_common(AttributeKind kind, ClassReader& body);
  void read_constant_value(ClassReader& body, FieldInfo& field);
  void read_code(ClassReader& body, MethodInfo& method);
  void read_variables(ClassReader& body, const Code& code, AttributeKind kind);
  void match_variables();
  void read_class_list(ClassReader& body, AttributeKind kind);
  void read_inner_classes(ClassReader& body);
  void read_bootstrap_methods(ClassReader& body);
  void read_record(ClassReader& body);

  ClassImage& image_;
  ConstantChecker& constants_;
  std::vector<VariableKey> variables_;          // of the present method
  std::vector<VariableKey> generic_variables_;  // likewise
};

}  // namespace insula::vm
