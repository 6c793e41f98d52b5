// Reads annotations (JVMS 4.7.16) without loading any class. Texts are views of the image's modified UTF-8.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "classfile/class_image.h"

namespace insula::vm {

// Arrays and annotations nested deeper than this count as malformed.
inline constexpr unsigned max_annotation_depth = 64;

struct AnnotationValue;

struct Annotation {
  std::string_view type;  // a descriptor
  // Those that the class file gives; the defaults are in the annotation's own class.
  std::vector<AnnotationValue> elements;

  // Null if it is not given.
  const AnnotationValue* find(std::string_view name) const;
};

struct AnnotationValue {
  enum class Form : std::uint8_t { integer, real, string, enum_constant, class_, annotation, array };

  std::string_view name;  // of the element; empty for an item of an array
  Form form = Form::integer;
  std::int64_t integer = 0;  // also a boolean or a char
  double real = 0;
  std::string_view text;       // a string, an enum constant's name, or a class's descriptor
  std::string_view enum_type;  // a descriptor
  Annotation annotation;
  std::vector<AnnotationValue> items;
};

// The run-time visible annotations, up to the first malformed one.
std::vector<Annotation> visible_annotations(const ClassImage& image, Attributes of);

}  // namespace insula::vm
