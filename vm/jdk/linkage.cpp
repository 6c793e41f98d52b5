// Method types, method handles, dynamic constants and call sites are linked by the JDK's MethodHandleNatives.

#include "classfile/bytecode.h"
#include "jdk/jdk.h"
#include "runtime/calls.h"
#include "runtime/linking/access.h"
#include "runtime/linking/loading.h"
#include "runtime/linking/resolution.h"

namespace insula::vm {
namespace {

template <class... Arguments>
Handle call_linker(Thread& self, NameAndType method, Arguments... arguments) {
  return call_static<Handle>(self, boot_class(self, "java/lang/invoke/MethodHandleNatives"), method, arguments...);
}

Handle accessible_type(Thread& self, Class& from, std::string_view descriptor) {
  Class& type = load_type(self, *from.loader, descriptor);
  check_class_access(self, from, type);
  return self.mirror(type);
}

Handle boxed_constant(Thread& self, Class& from, unsigned index) {
  const Kind kind = constant_kind(from.constants(), index);
  const Slot value = resolve_constant(self, from, index);
  return kind == Kind::reference ? self.handle(value.as<Ref>()) : box(self, kind, value);
}

// What a dynamic constant and a call site have in common (JVMS 5.4.3.6).
struct Bootstrap {
  Handle method;
  Handle name;
  Handle arguments;  // an Object[], or null for none
};

Bootstrap resolve_bootstrap(Thread& self, Class& from, unsigned index) {
  self.check_stack();  // a dynamic constant may be its own argument
  const BootstrapMethod& entry = from.image->bootstrap_methods[from.constants().bootstrap_index(index)];
  const Handle method = boxed_constant(self, from, entry.handle);
  std::vector<Handle> arguments;
  arguments.reserve(entry.arguments.size());
  for (const unsigned argument : entry.arguments) arguments.push_back(boxed_constant(self, from, argument));
  return {method, new_string(self, from.constants().member(index).name),
          arguments.empty() ? Handle{} : new_array_of(self, *self.vm.known.object, arguments)};
}

// `link` takes an array for the appendix, and gives the MemberName of the method to call.
ClassLibrary::Linkage linkage_from(Thread& self, FunctionRef<Handle(Handle)> link) {
  const Handle appendix = new_array_of(self, *self.vm.known.object, 1);
  Method& target = *link(appendix).get(self.vm.known.member_method);
  initialize(self, *target.holder);
  return {target, appendix.element(self, 0)};
}

}  // namespace

Handle Jdk::method_type(Thread& self, Class& from, std::string_view descriptor) {
  std::vector<Handle> parameters;
  for (const std::string_view type : Parameters{descriptor}) parameters.push_back(accessible_type(self, from, type));
  const Handle result = accessible_type(self, from, result_type(descriptor));
  return call_linker(self,
                     {"findMethodHandleType", "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;"},
                     result, new_array_of(self, *vm_.known.class_, parameters));
}

Handle Jdk::method_handle(Thread& self, Class& from, unsigned index) {
  const ConstantPool& constants = from.constants();
  const ReferenceKind kind = constants.handle_kind(index);
  const unsigned member_index = constants.handle_member(index);
  const NameAndType member = constants.member(member_index);
  Class& named = named_class(self, from, member_index);
  const Handle type = kind <= ReferenceKind::put_static ? accessible_type(self, from, member.descriptor)
                                                        : method_type(self, from, member.descriptor);
  return call_linker(
      self,
      {"linkMethodHandleConstant",
       "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/invoke/MethodHandle;"},
      self.mirror(from), static_cast<std::int32_t>(kind), self.mirror(named), intern(self, member.name), type);
}

Handle Jdk::dynamic_constant(Thread& self, Class& from, unsigned index) {
  const Bootstrap bootstrap = resolve_bootstrap(self, from, index);
  const Handle type = accessible_type(self, from, from.constants().member(index).descriptor);
  return call_linker(self,
                     {"linkDynamicConstant",
                      "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/"
                      "Object;)Ljava/lang/Object;"},
                     self.mirror(from), static_cast<std::int32_t>(index), bootstrap.method, bootstrap.name, type,
                     bootstrap.arguments);
}

ClassLibrary::Linkage Jdk::link_call_site(Thread& self, Class& from, unsigned index) {
  const Bootstrap bootstrap = resolve_bootstrap(self, from, index);
  const Handle type = method_type(self, from, from.constants().member(index).descriptor);
  return linkage_from(self, [&](Handle appendix) {
    return call_linker(self,
                       {"linkCallSite",
                        "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/"
                        "Object;[Ljava/lang/Object;)"
                        "Ljava/lang/invoke/MemberName;"},
                       self.mirror(from), static_cast<std::int32_t>(index), bootstrap.method, bootstrap.name, type,
                       bootstrap.arguments, appendix);
  });
}

ClassLibrary::Linkage Jdk::link_polymorphic_call(Thread& self, Class& from, Class& holder, NameAndType method) {
  const Handle type = method_type(self, from, method.descriptor);
  return linkage_from(self, [&](Handle appendix) {
    return call_linker(self,
                       {"linkMethod",
                        "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;)"
                        "Ljava/lang/invoke/MemberName;"},
                       self.mirror(from), static_cast<std::int32_t>(ReferenceKind::invoke_virtual), self.mirror(holder),
                       intern(self, method.name), type, appendix);
  });
}

}  // namespace insula::vm
