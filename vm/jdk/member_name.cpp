#include "jdk/member_name.h"

#include "jdk/reflection.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/linking/resolution.h"
#include "runtime/linking/selection.h"
#include "runtime/vm.h"

namespace insula::vm {
namespace {

// MemberName.flags, above the member's modifiers.
namespace member_flag {
constexpr std::int32_t method = 1 << 16;
constexpr std::int32_t constructor = 1 << 17;
constexpr std::int32_t field = 1 << 18;
constexpr std::int32_t caller_sensitive = 1 << 20;
constexpr std::int32_t trusted_final = 1 << 21;
constexpr int kind_shift = 24;
}  // namespace member_flag

ReferenceKind reference_kind_of(Handle member) {
  return static_cast<ReferenceKind>(get_field<std::int32_t>(member, "flags") >> member_flag::kind_shift & 0xf);
}

bool names_a_field(Handle member) { return (get_field<std::int32_t>(member, "flags") & member_flag::field) != 0; }

void set_member(Thread& self, Handle member, void* target, const Class& holder, std::int32_t flags,
                ReferenceKind kind) {
  set_field(member, "vm_target", target);
  set_field(member, "clazz", self.mirror(holder));
  set_field(member, "flags", flags | static_cast<std::int32_t>(kind) << member_flag::kind_shift);
}

void set_method(Thread& self, Handle member, Method& method, const Class& holder, ReferenceKind kind) {
  const std::int32_t flags = method.info->flags.bits |
                             (method.info->is_constructor() ? member_flag::constructor : member_flag::method) |
                             (method.is_caller_sensitive ? member_flag::caller_sensitive : 0);
  set_member(self, member, &method, holder, flags, kind);
}

// MemberName.type is a Class for a field, and a MethodType or a descriptor for a method.
std::string descriptor_of_member(Thread& self, Handle member) {
  const Vm& vm = self.vm;
  const Handle type = get_field(self, member, "type");
  if (type.is_instance_of(*vm.known.class_)) return vm.class_of(type).descriptor();
  if (type.is_instance_of(*vm.known.string)) return text_of(self, type);
  std::string descriptor = "(";
  for (const Ref parameter : get_field(self, type, "ptypes").elements<Ref>())
    descriptor += vm.class_of(decode(parameter)).descriptor();
  return descriptor + ")" + vm.class_of(get_field(self, type, "rtype")).descriptor();
}

}  // namespace

void bind_member_name(Thread& self, Handle member, Method& method) {
  constexpr ReferenceKind by_dispatch[] = {ReferenceKind::invoke_special, ReferenceKind::invoke_virtual,
                                           ReferenceKind::invoke_interface};
  set_method(self, member, method, *method.holder,
             method.flags.is_static() ? ReferenceKind::invoke_static : by_dispatch[static_cast<int>(method.dispatch)]);
}

void bind_member_name(Thread& self, Handle member, Field& field, bool is_setter) {
  const ReferenceKind getter = field.flags.is_static() ? ReferenceKind::get_static : ReferenceKind::get_field;
  const ReferenceKind setter = field.flags.is_static() ? ReferenceKind::put_static : ReferenceKind::put_field;
  const std::int32_t flags =
      field.flags.bits | member_flag::field | (is_trusted_final(field) ? member_flag::trusted_final : 0);
  set_member(self, member, &field, *field.holder, flags, is_setter ? setter : getter);
}

void resolve_member_name(Thread& self, Handle member, Class* caller) {
  if (get_field<void*>(member, "vm_target") != nullptr) return;
  Class& named = self.vm.class_of(get_field(self, member, "clazz"));
  const std::string name = text_of(self, get_field(self, member, "name"));
  const std::string descriptor = descriptor_of_member(self, member);
  const ReferenceKind kind = reference_kind_of(member);
  link(self, named);

  if (names_a_field(member)) {
    // Java checks the access itself, and would report our refusal as a missing field.
    Field& field = find_field(self, nullptr, named, {name, descriptor});
    if (caller != nullptr) self.vm.loader_constraints.impose(self, *caller, *field.holder, {name, descriptor});
    bind_member_name(self, member, field, kind >= ReferenceKind::put_field);
    return;
  }
  Method& method = find_method(self, caller, named, {name, descriptor});
  require_staticness(self, method, kind == ReferenceKind::invoke_static);
  if (kind == ReferenceKind::invoke_special) {
    Method& selected = select_special(self, caller != nullptr ? *caller : named, named, method);
    set_method(self, member, selected, *selected.holder, kind);
  } else if (method.dispatch == Dispatch::itable && !named.is_interface()) {
    // Java expects a class's inherited interface method to be the class's: the interface may not be accessible.
    set_method(self, member, method, named, ReferenceKind::invoke_virtual);
  } else {
    bind_member_name(self, member, method);
  }
}

void expand_member_name(Thread& self, Handle member) {
  const MemberInfo& info = names_a_field(member)
                               ? static_cast<const MemberInfo&>(*field_of_member_name(self, member).info)
                               : *member.get(self.vm.known.member_method)->info;
  if (!get_field(self, member, "name")) set_field(member, "name", intern(self, info.name));
  if (!get_field(self, member, "type")) set_field(member, "type", new_string(self, info.descriptor));
}

Field& field_of_member_name(Thread& self, Handle member) {
  auto* field = names_a_field(member) ? get_field<Field*>(member, "vm_target") : nullptr;
  if (field == nullptr) raise(self, error::internal, "the member is no resolved field");
  return *field;
}

Handle member_name_vm_info(Thread& self, Handle member) {
  const ReferenceKind kind = reference_kind_of(member);
  std::int64_t index = -1;
  if (names_a_field(member)) index = field_of_member_name(self, member).offset;
  if (kind == ReferenceKind::invoke_virtual || kind == ReferenceKind::invoke_interface)
    index = member.get(self.vm.known.member_method)->table_index;
  const Handle info[] = {box(self, Kind::long_, Slot::of(index)),
                         names_a_field(member) ? get_field(self, member, "clazz") : member};
  return new_array_of(self, *self.vm.known.object, info);
}

}  // namespace insula::vm
