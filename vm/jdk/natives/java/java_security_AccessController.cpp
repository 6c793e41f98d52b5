#include <algorithm>

#include "jdk/native_method.h"
#include "jdk/reflection.h"
#include "runtime/calls.h"
#include "runtime/fields.h"
#include "runtime/linking/loading.h"

namespace insula::vm {
namespace access_controller_natives {

// A doPrivileged in progress. The VM runs it itself so that the context can be found without reading frames' locals.
struct Privilege {
  Handle context;
  Class* caller;
};
thread_local const Privilege* innermost_privilege = nullptr;

template <bool may_throw>
Handle execute_privileged(Thread& self, Handle action, Handle context, Class* caller) {
  const Privilege privilege{context, caller};
  const ScopedValue<const Privilege*> in_effect{innermost_privilege, &privilege};
  static std::atomic<Method*> run;  // not set by its initializer, where a thread would wait outside a safepoint
  if (run == nullptr) {
    Class& type =
        boot_class(self, may_throw ? "java/security/PrivilegedExceptionAction" : "java/security/PrivilegedAction");
    run = &jdk_method(self, type, {"run", "()Ljava/lang/Object;"});
  }
  return call<Handle>(self, select_method(self, *run, require_non_null(self, action).klass()), action);
}

Handle protection_domain(Thread& self, Class& klass) {
  return get_field(self, self.mirror(klass), "vm_protection_domain");
}

// Of the frames up to the nearest doPrivileged, and of its caller.
std::vector<Handle> domains_on_stack(Thread& self) {
  std::vector<Handle> domains;
  const auto add = [&](Class& klass) {
    const Handle domain = protection_domain(self, klass);
    if (domain && std::ranges::find(domains, domain) == domains.end()) domains.push_back(domain);
  };
  walk_stack(self, [&](const Activation& activation) {
    add(*activation.method.holder);
    return !activation.method.holder->loader->is_boot || activation.method.name() != "executePrivileged";
  });
  if (innermost_privilege != nullptr && innermost_privilege->caller != nullptr) add(*innermost_privilege->caller);
  return domains;
}

// The JDK's threads and loaders capture a context, and a domain pins its loader. Only a security manager reads those.
// Other code may check permissions without one, as authorization with JAAS does.
bool may_be_checked(Thread& self) {
  if (get_static(boot_class(self, "java/lang/System"), "security").as<Ref>() != Ref::null) return true;
  const Class* asker = nullptr;
  walk_stack(self, [&](const Activation& call) {
    const Class& holder = *call.method.holder;
    if (holder.name != "java/security/AccessController" && !is_reflection_plumbing(self.vm, call.method))
      asker = &holder;
    return asker == nullptr;
  });
  return asker != nullptr && !asker->loader->is_jdk;
}

Handle stack_context(Thread& self) {
  const std::vector<Handle> domains = may_be_checked(self) ? domains_on_stack(self) : std::vector<Handle>{};
  const Privilege* privilege = innermost_privilege;
  if (domains.empty() && privilege != nullptr && !privilege->context) return {};

  Class& klass = boot_class(self, "java/security/AccessControlContext");
  initialize(self, klass);
  const Handle context = new_instance(self, klass);
  if (!domains.empty())
    set_field(context, "context", new_array_of(self, boot_class(self, "java/security/ProtectionDomain"), domains));
  if (privilege != nullptr) set_field(context, "privilegedContext", privilege->context);
  set_field(context, "isPrivileged", privilege != nullptr);
  set_field(context, "isAuthorized", true);
  return context;
}

Handle inherited_context(Thread& self) {
  return get_field(self, Handle{&self.object}, "inheritedAccessControlContext");
}

constexpr NativeMethod table[] = {
    native<execute_privileged<false>>("executePrivileged",
                                      "(Ljava/security/PrivilegedAction;Ljava/security/AccessControlContext;"
                                      "Ljava/lang/Class;)Ljava/lang/Object;"),
    native<execute_privileged<true>>("executePrivileged",
                                     "(Ljava/security/PrivilegedExceptionAction;Ljava/security/AccessControlContext;"
                                     "Ljava/lang/Class;)Ljava/lang/Object;"),
    native<protection_domain>("getProtectionDomain", "(Ljava/lang/Class;)Ljava/security/ProtectionDomain;"),
    native<stack_context>("getStackAccessControlContext", "()Ljava/security/AccessControlContext;"),
    native<inherited_context>("getInheritedAccessControlContext", "()Ljava/security/AccessControlContext;"),
    no_op("ensureMaterializedForStackWalk", "(Ljava/lang/Object;)V"),
};

}  // namespace access_controller_natives

extern const NativeClass java_security_AccessController{"java/security/AccessController",
                                                        access_controller_natives::table};

}  // namespace insula::vm
