#include "jdk/native_method.h"
#include "jdk/reflection.h"
#include "runtime/calls.h"
#include "runtime/linking/loading.h"

namespace insula::vm {
namespace executable_natives {

Handle parameters(Thread& self, Handle executable) {
  const Method& method = method_reflected_by(self, executable);
  const auto declared = method_parameters(*method.holder->image, *method.info);
  if (!declared) return {};
  const ConstantPool& constants = method.holder->constants();
  Class& type = boot_class(self, "java/lang/reflect/Parameter");
  std::vector<Handle> parameters;
  for (const auto [name, flags] : *declared) {
    if (name >= constants.size()) raise(self, error::illegal_argument, "Constant pool index out of bounds");
    if (name != 0 && constants.tag(name) != Tag::utf8) {
      raise(self, error::illegal_argument, "Wrong type at constant pool index");
    }
    parameters.push_back(construct(self, type, "(Ljava/lang/String;ILjava/lang/reflect/Executable;I)V",
                                   name != 0 ? new_string(self, constants.utf8(name)) : Handle{},
                                   std::int32_t{flags.bits}, executable, static_cast<std::int32_t>(parameters.size())));
  }
  return new_array_of(self, type, parameters);
}

Handle type_annotations(Thread& self, Handle executable) {
  const Method& method = method_reflected_by(self, executable);
  return attribute_bytes(self, *method.holder, method.info->attributes, "RuntimeVisibleTypeAnnotations");
}

constexpr NativeMethod table[] = {
    native<parameters>("getParameters0", "()[Ljava/lang/reflect/Parameter;"),
    native<type_annotations>("getTypeAnnotationBytes0", "()[B"),
};

}  // namespace executable_natives

extern const NativeClass java_lang_reflect_Executable{"java/lang/reflect/Executable", executable_natives::table};

}  // namespace insula::vm
