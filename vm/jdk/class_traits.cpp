// What the VM adds to, and knows about, particular classes of the JDK.

#include <algorithm>

#include "classfile/attributes.h"
#include "jdk/jdk.h"
#include "runtime/tenancy.h"

namespace insula::vm {
namespace {

constexpr FieldInfo injected(std::string_view name, std::string_view descriptor) {
  return {{.name = name, .descriptor = descriptor, .flags = {AccessFlags::private_}}};
}

constexpr std::string_view pointer_type = "J";
constexpr std::string_view object_type = "Ljava/lang/Object;";

constexpr FieldInfo mirror_fields[] = {injected("vm_class", "I"), injected("vm_arena", pointer_type),
                                       injected("vm_protection_domain", object_type),
                                       injected("vm_signers", object_type), injected("vm_modifiers", "I")};
constexpr FieldInfo loader_fields[] = {injected("vm_arena", pointer_type), injected("vm_loader", pointer_type)};
constexpr FieldInfo module_fields[] = {injected("vm_module", pointer_type)};
// A Method* or a Field*. The MemberName's `clazz` keeps it alive.
constexpr FieldInfo member_name_fields[] = {injected("vm_target", pointer_type)};

struct SpecialLayout {
  std::string_view class_name;
  Shape::Layout layout;
  std::string_view field;
};

constexpr SpecialLayout special_layouts[] = {
    {"java/lang/Class", Shape::Layout::arena_holder, "vm_arena"},
    {"java/lang/ClassLoader", Shape::Layout::arena_holder, "vm_arena"},
    {"java/lang/invoke/MethodHandle", Shape::Layout::cache_holder, "asTypeCache"},
    {"java/lang/ref/SoftReference", Shape::Layout::soft_reference, "referent"},
    {"java/lang/ref/WeakReference", Shape::Layout::weak_reference, "referent"},
    {"java/lang/ref/FinalReference", Shape::Layout::final_reference, "referent"},
    {"java/lang/ref/PhantomReference", Shape::Layout::phantom_reference, "referent"},
};

void apply_annotation(Method& method, std::string_view type) {
  if (type == "Ljdk/internal/vm/annotation/Hidden;") method.is_hidden = true;
  if (type == "Ljdk/internal/reflect/CallerSensitive;") method.is_caller_sensitive = true;
  if (type == "Ljava/lang/invoke/LambdaForm$Compiled;") method.is_lambda_form = true;
  if (type == "Ljdk/internal/vm/annotation/ForceInline;") method.force_inline = true;
  if (type == "Ljdk/internal/vm/annotation/DontInline;") method.dont_inline = true;
}

}  // namespace

std::span<const FieldInfo> Jdk::injected_fields(std::string_view class_name) {
  if (class_name == "java/lang/Class") return mirror_fields;
  if (class_name == "java/lang/ClassLoader") return loader_fields;
  if (class_name == "java/lang/Module") return module_fields;
  if (class_name == "java/lang/invoke/MemberName") return member_name_fields;
  return {};
}

void Jdk::annotate(Class& klass) {
  for (Method& method : klass.methods) {
    for_each_annotation_type(*klass.image, method.info->attributes,
                             [&](std::string_view type) { apply_annotation(method, type); });
  }
  for (Field& field : klass.fields) {
    for_each_annotation_type(*klass.image, field.info->attributes, [&](std::string_view type) {
      field.is_stable |= type == "Ljdk/internal/vm/annotation/Stable;";
    });
  }
  if (!klass.loader->is_jdk) return;

  install_own_natives(klass);
  if (vm_.tenancy != nullptr) vm_.tenancy->adapt(klass);
  if (const auto* special = std::ranges::find(special_layouts, klass.name, &SpecialLayout::class_name);
      special != std::end(special_layouts)) {
    klass.layout = special->layout;
    klass.special_offset = jdk_field(klass, special->field).offset;
  }
}

}  // namespace insula::vm
