// A reflected member names its class and, in `slot`, its place among that class's methods or fields.
#include "jdk/reflection.h"

#include "runtime/calls.h"
#include "runtime/fields.h"
#include "runtime/linking/loading.h"
#include "runtime/linking/resolution.h"
#include "runtime/vm.h"

namespace insula::vm {
namespace {

// The flags that JVMS tables 4.5-A and 4.6-A define.
constexpr std::int32_t field_modifier_bits = 0x50df;
constexpr std::int32_t method_modifier_bits = 0x1dff;

Handle new_member(Thread& self, std::string_view type, Class& holder, const MemberInfo& info, std::int32_t slot) {
  Class& klass = boot_class(self, type);
  initialize(self, klass);
  const Handle member = new_instance(self, klass);
  set_field(member, "clazz", self.mirror(holder));
  set_field(member, "slot", slot);
  set_field(member, "signature", signature_string(self, holder, info.attributes));
  set_field(member, "annotations", attribute_bytes(self, holder, info.attributes, "RuntimeVisibleAnnotations"));
  return member;
}

Handle exception_types(Thread& self, const Method& method) {
  std::vector<Handle> types;
  for (const std::uint16_t index : declared_exceptions(*method.holder->image, *method.info)) {
    types.push_back(self.mirror(resolve_class(self, *method.holder, index)));
  }
  return new_array_of(self, *self.vm.known.class_, types);
}

Class& holder_of(Thread& self, Handle member) { return self.vm.class_of(get_field(self, member, "clazz")); }

}  // namespace

Handle new_reflected_method(Thread& self, Method& method) {
  Class& holder = *method.holder;
  const MethodInfo& info = *method.info;
  const bool is_constructor = info.is_constructor();
  const Handle reflected =
      new_member(self, is_constructor ? "java/lang/reflect/Constructor" : "java/lang/reflect/Method", holder, info,
                 &method - holder.methods.data());
  const HandleScope scope{self};
  set_field(reflected, "modifiers", info.flags.bits & method_modifier_bits);
  set_field(reflected, "parameterTypes", parameter_types(self, *holder.loader, info.descriptor));
  set_field(reflected, "exceptionTypes", exception_types(self, method));
  set_field(reflected, "parameterAnnotations",
            attribute_bytes(self, holder, info.attributes, "RuntimeVisibleParameterAnnotations"));
  if (!is_constructor) {
    set_field(reflected, "name", intern(self, info.name));
    set_field(reflected, "returnType", self.mirror(load_type(self, *holder.loader, result_type(info.descriptor))));
    set_field(reflected, "annotationDefault", attribute_bytes(self, holder, info.attributes, "AnnotationDefault"));
  }
  return reflected;
}

Handle new_reflected_field(Thread& self, Field& field) {
  Class& holder = *field.holder;
  const Handle reflected =
      new_member(self, "java/lang/reflect/Field", holder, *field.info, &field - holder.fields.data());
  set_field(reflected, "name", intern(self, field.name()));
  set_field(reflected, "type", self.mirror(load_type(self, *holder.loader, field.descriptor())));
  set_field(reflected, "modifiers", field.flags.bits & field_modifier_bits);
  set_field(reflected, "trustedFinal", is_trusted_final(field));
  return reflected;
}

Method& method_reflected_by(Thread& self, Handle executable) {
  return holder_of(self, require_non_null(self, executable)).methods[get_field<std::int32_t>(executable, "slot")];
}

Field& field_reflected_by(Thread& self, Handle field) {
  return holder_of(self, require_non_null(self, field)).fields[get_field<std::int32_t>(field, "slot")];
}

Handle parameter_types(Thread& self, Loader& loader, std::string_view descriptor) {
  const Parameters parameters{descriptor};
  const Handle types = new_array_of(self, *self.vm.known.class_, static_cast<std::int32_t>(parameters.count()));
  const HandleScope scope{self};
  std::size_t next = 0;
  for (const std::string_view type : parameters) types.set_element(next++, self.mirror(load_type(self, loader, type)));
  return types;
}

Handle attribute_bytes(Thread& self, const Class& klass, Attributes of, std::string_view name) {
  const std::optional<ByteSpan> body = of.find(klass.constants(), name);
  return body ? new_byte_array(self, *body) : Handle{};
}

Handle signature_string(Thread& self, const Class& klass, Attributes of) {
  const std::optional<std::string_view> signature = generic_signature(*klass.image, of);
  return signature ? new_string(self, *signature) : Handle{};
}

std::optional<InnerClass> own_inner_class_entry(const Class& klass) {
  if (klass.image == nullptr) return std::nullopt;
  for (const InnerClass& entry : inner_classes(*klass.image)) {
    if (klass.constants().class_name(entry.inner) == klass.image->name) return entry;
  }
  return std::nullopt;
}

std::int32_t class_modifiers(Class& klass) {
  constexpr std::int32_t uninstantiable = AccessFlags::abstract | AccessFlags::final_;
  constexpr std::int32_t visibility = AccessFlags::public_ | AccessFlags::protected_ | AccessFlags::private_;
  if (klass.is_primitive()) return AccessFlags::public_ | uninstantiable;
  if (klass.is_array()) return (class_modifiers(klass.element_class()) & visibility) | uninstantiable;
  const std::optional<InnerClass> entry = own_inner_class_entry(klass);
  return (entry ? entry->flags : klass.flags).bits & ~(AccessFlags::super | AccessFlags::module);
}

bool is_trusted_final(const Field& field) {
  const Class& holder = *field.holder;
  return field.flags.is_final() && (field.flags.is_static() || holder.is_hidden ||
                                    (holder.super->name == "java/lang/Record" && record_components(*holder.image)));
}

bool is_reflection_plumbing(const Vm& vm, const Method& method) {
  if (method.is_lambda_form) return true;
  const Class& holder = *method.holder;
  if (holder.name == "java/lang/reflect/Method") return method.name() == "invoke";
  if (vm.known.magic_accessor == nullptr || !holder.is_subtype_of(*vm.known.magic_accessor)) return false;
  for (const Class* ancestor = &holder; ancestor != nullptr; ancestor = ancestor->super) {
    if (ancestor->name == "jdk/internal/reflect/MethodAccessorImpl") return true;
  }
  return false;
}

}  // namespace insula::vm
