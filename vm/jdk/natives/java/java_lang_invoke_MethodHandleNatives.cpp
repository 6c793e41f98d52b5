#include "jdk/member_name.h"
#include "jdk/native_method.h"
#include "jdk/reflection.h"
#include "runtime/allocation.h"
#include "runtime/fields.h"
#include "runtime/linking/lookup.h"
#include "runtime/tenancy.h"

namespace insula::vm {
namespace method_handle_natives {

constexpr std::int32_t unconditional_lookup = 0x20;  // Lookup.UNCONDITIONAL

void init(Thread& self, Handle member, Handle reflected) {
  if (reflected.klass().name == "java/lang/reflect/Field") {
    bind_member_name(self, member, field_reflected_by(self, reflected), false);
    return;
  }
  Method& method = method_reflected_by(self, reflected);
  // Java takes a member that is left unbound for a signature-polymorphic one.
  if (signature_polymorphic_method(*method.holder, method.name()) == nullptr) bind_member_name(self, member, method);
}

Handle resolve(Thread& self, Handle member, Class* caller, std::int32_t lookup_modes, bool is_speculative) {
  catch_pending(
      [&] { resolve_member_name(self, member, (lookup_modes & unconditional_lookup) != 0 ? nullptr : caller); });
  if (!self.has_exception()) return member;
  if (!is_speculative || !pending_is(self, error::linkage)) throw PendingException{};
  self.exception = Ref::null;
  return {};
}

std::int64_t field_offset(Thread& self, Handle member) { return field_of_member_name(self, member).offset; }

Handle static_field_base(Thread& self, Handle member) {
  return self.handle(statics_for(self, field_of_member_name(self, member)));
}

void set_call_site_target(Thread& self, Handle site, Handle target) {
  if (self.vm.compiler != nullptr) {
    self.vm.compiler->set_call_site_target(self, site, target);
  } else {
    site.set(self.vm.known.call_site_target, target);
  }
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

constexpr NativeMethod table[] = {
    no_op("registerNatives", "()V"),
    native<init>("init", "(Ljava/lang/invoke/MemberName;Ljava/lang/Object;)V"),
    native<expand_member_name>("expand", "(Ljava/lang/invoke/MemberName;)V"),
    native<resolve>("resolve", "(Ljava/lang/invoke/MemberName;Ljava/lang/Class;IZ)Ljava/lang/invoke/MemberName;"),
    native<field_offset>("objectFieldOffset", "(Ljava/lang/invoke/MemberName;)J"),
    native<field_offset>("staticFieldOffset", "(Ljava/lang/invoke/MemberName;)J"),
    native<static_field_base>("staticFieldBase", "(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;"),
    native<member_name_vm_info>("getMemberVMInfo", "(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;"),
    native<set_call_site_target>("setCallSiteTargetNormal",
                                 "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V"),
    native<set_call_site_target>("setCallSiteTargetVolatile",
                                 "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V"),
    no_op("clearCallSiteContext", "(Ljava/lang/invoke/MethodHandleNatives$CallSiteContext;)V"),  // nothing hangs on one
    no_op("getNamedCon", "(I[Ljava/lang/Object;)I"),  // lists constants for an assertion to compare, and may list none
    // Java calls neither: the first is unused, and we always push a bootstrap method's arguments.
    refused(
        "getMembers",
        "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;ILjava/lang/Class;I[Ljava/lang/invoke/MemberName;)I"),
    refused("copyOutBootstrapArguments", "(Ljava/lang/Class;[III[Ljava/lang/Object;IZLjava/lang/Object;)V"),
};

}  // namespace method_handle_natives

extern const NativeClass java_lang_invoke_MethodHandleNatives{"java/lang/invoke/MethodHandleNatives",
                                                              method_handle_natives::table};

}  // namespace insula::vm
