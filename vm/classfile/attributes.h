// The attributes that are read on demand. The parser has checked their format, except for annotations.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "classfile/class_image.h"
#include "support/function_ref.h"

namespace insula::vm {

std::optional<std::string_view> source_file(const ClassImage& image);
std::optional<int> line_number(const ClassImage& image, const MethodInfo& method, Bci bci);
std::optional<std::string_view> local_variable_name(const ClassImage& image, const MethodInfo& method, unsigned slot,
                                                    Bci bci);
std::optional<std::string_view> generic_signature(const ClassImage& image, Attributes of);

// These give indexes of class constants.
std::vector<std::uint16_t> declared_exceptions(const ClassImage& image, const MethodInfo& method);
std::optional<std::uint16_t> nest_host(const ClassImage& image);
std::vector<std::uint16_t> nest_members(const ClassImage& image);
std::optional<std::vector<std::uint16_t>> permitted_subclasses(const ClassImage& image);  // nothing unless sealed

struct InnerClass {
  std::uint16_t inner;        // a class constant
  std::uint16_t outer;        // a class constant, or 0 unless it is a member
  std::uint16_t simple_name;  // a UTF-8 constant, or 0 if anonymous
  AccessFlags flags;
};
std::vector<InnerClass> inner_classes(const ClassImage& image);

struct EnclosingMethod {
  std::uint16_t holder;  // a class constant
  std::uint16_t method;  // a name-and-type constant, or 0
};
std::optional<EnclosingMethod> enclosing_method(const ClassImage& image);

struct RecordComponent {
  std::string_view name;
  std::string_view descriptor;
  Attributes attributes;
};
std::optional<std::vector<RecordComponent>> record_components(const ClassImage& image);  // nothing unless a record

struct MethodParameter {
  std::uint16_t name;  // unchecked: reflection reports a bad index
  AccessFlags flags;
};
std::optional<std::vector<MethodParameter>> method_parameters(const ClassImage& image, const MethodInfo& method);

// Gives the type descriptor of each run-time visible annotation, up to the first malformed one.
void for_each_annotation_type(const ClassImage& image, Attributes of, FunctionRef<void(std::string_view)> visit);

}  // namespace insula::vm
