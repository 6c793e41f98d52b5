#include "jdk/native_method.h"
#include "jdk/reflection.h"

namespace insula::vm {
namespace field_natives {

Handle type_annotations(Thread& self, Handle reflected) {
  const Field& field = field_reflected_by(self, reflected);
  return attribute_bytes(self, *field.holder, field.info->attributes, "RuntimeVisibleTypeAnnotations");
}

constexpr NativeMethod table[] = {
    native<type_annotations>("getTypeAnnotationBytes0", "()[B"),
};

}  // namespace field_natives

extern const NativeClass java_lang_reflect_Field{"java/lang/reflect/Field", field_natives::table};

}  // namespace insula::vm
