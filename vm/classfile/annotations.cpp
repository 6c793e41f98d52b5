#include "classfile/annotations.h"

#include <algorithm>
#include <bit>

#include "classfile/attribute_kinds.h"
#include "classfile/attributes.h"
#include "classfile/parser/rejection.h"

namespace insula::vm {
namespace {

class AnnotationReader {
 public:
  AnnotationReader(const ConstantPool& constants, ClassReader& reader) : constants_(constants), reader_(reader) {}

  Annotation read_annotation(unsigned depth) {
    Annotation annotation{.type = read_text()};
    for (unsigned left = reader_.u16(); left > 0; --left) {
      const std::string_view name = read_text();
      annotation.elements.emplace_back(read_value(depth + 1)).name = name;
    }
    return annotation;
  }

 private:
  using Form = AnnotationValue::Form;

  AnnotationValue read_value(unsigned depth) {
    if (depth > max_annotation_depth) reject_format("Annotations nest too deeply");
    switch (reader_.u8()) {
      case 'B':
      case 'C':
      case 'I':
      case 'S':
      case 'Z':
        return {.integer = static_cast<std::int32_t>(constants_.bits32(read_index(Tag::integer)))};
      case 'J':
        return {.integer = static_cast<std::int64_t>(constants_.bits64(read_index(Tag::long_)))};
      case 'F':
        return {.form = Form::real, .real = std::bit_cast<float>(constants_.bits32(read_index(Tag::float_)))};
      case 'D':
        return {.form = Form::real, .real = std::bit_cast<double>(constants_.bits64(read_index(Tag::double_)))};
      case 's':
        return {.form = Form::string, .text = read_text()};
      case 'c':
        return {.form = Form::class_, .text = read_text()};
      case 'e': {
        const std::string_view type = read_text();
        return {.form = Form::enum_constant, .text = read_text(), .enum_type = type};
      }
      case '@':
        return {.form = Form::annotation, .annotation = read_annotation(depth)};
      case '[': {
        AnnotationValue array{.form = Form::array};
        for (unsigned left = reader_.u16(); left > 0; --left) array.items.push_back(read_value(depth + 1));
        return array;
      }
      default:
        reject_format("Unknown kind of annotation value");
    }
  }

  std::uint16_t read_index(Tag tag) {
    const std::uint16_t index = reader_.u16();
    if (constants_.tag(index) != tag) reject_format("Invalid constant pool index {} in an annotation", index);
    return index;
  }
  std::string_view read_text() { return constants_.utf8(read_index(Tag::utf8)); }

  const ConstantPool& constants_;
  ClassReader& reader_;
};

}  // namespace

const AnnotationValue* Annotation::find(std::string_view name) const {
  const auto found = std::ranges::find(elements, name, &AnnotationValue::name);
  return found == elements.end() ? nullptr : &*found;
}

std::vector<Annotation> visible_annotations(const ClassImage& image, Attributes of) {
  std::vector<Annotation> annotations;
  const auto body = find_attribute(image, of, AttributeKind::visible_annotations);
  if (!body) return annotations;
  try {
    ClassReader reader{*body};
    for (unsigned left = reader.u16(); left > 0; --left) {
      annotations.push_back(AnnotationReader{image.constants, reader}.read_annotation(0));
    }
    return annotations;
  } catch (const MalformedClass&) {
    return annotations;  // the class is valid all the same (JVMS 4.8)
  }
}

void for_each_annotation_type(const ClassImage& image, Attributes of, FunctionRef<void(std::string_view)> visit) {
  for (const Annotation& annotation : visible_annotations(image, of)) visit(annotation.type);
}

}  // namespace insula::vm
