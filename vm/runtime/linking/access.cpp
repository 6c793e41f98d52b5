#include "runtime/linking/access.h"

#include <algorithm>

#include "classfile/attributes.h"
#include "runtime/exceptions.h"
#include "runtime/linking/resolution.h"
#include "runtime/vm.h"

namespace insula::vm {
namespace {

std::string describe_module(const Module& module) {
  return module.is_named() ? "module " + module.name : "unnamed module";
}

std::string describe_place(const Class& klass) {
  return fmt::format("{} of loader {}", describe_module(*klass.package->module), klass.loader->description);
}

bool is_exempt(const Vm& vm, const Class& from) { return from.loader->is_boot || may_access_anything(vm, from); }

bool can_access(Thread& self, Class& from, const Class& named, Class& holder, AccessFlags flags) {
  if (flags.is_public() || &from == &holder || is_exempt(self.vm, from)) return true;
  if (from.package == holder.package)
    return !flags.is_private() || &nest_host_of(self, from) == &nest_host_of(self, holder);
  return flags.is_protected() && !from.is_interface() && from.is_subtype_of(holder) &&
         (flags.is_static() || named.is_subtype_of(from) || from.is_subtype_of(named));
}

[[noreturn]] void refuse_member(Thread& self, const Class& from, const Class& holder, AccessFlags flags,
                                std::string_view member) {
  const std::string_view access = flags.is_private() ? "private " : flags.is_protected() ? "protected " : "";
  raise(self, error::illegal_access, "class {} tried to access {}{} ({})", from.external_name(), access, member,
        describe_origins(from, holder));
}

Class& find_nest_host(Thread& self, Class& klass) {
  const auto claimed = klass.image != nullptr && !klass.is_hidden ? nest_host(*klass.image) : std::nullopt;
  if (!claimed) return klass;
  Class* host = catch_pending([&] { return &resolve_class(self, klass, *claimed); });
  if (host == nullptr) {
    if (pending_is(self, {"java/lang/VirtualMachineError"})) throw PendingException{};
    self.exception = Ref::null;
    return klass;
  }
  if (host->package != klass.package || host->image == nullptr) return klass;
  const auto names_it = [&](unsigned member) { return host->constants().class_name(member) == klass.name; };
  return std::ranges::any_of(nest_members(*host->image), names_it) ? *host : klass;
}

}  // namespace

void check_class_access(Thread& self, Class& from, Class& target) {
  const Class& klass = target.element_class();
  if (klass.is_primitive() || from.package == klass.package || is_exempt(self.vm, from)) return;
  if (!klass.flags.is_public()) {
    raise(self, error::illegal_access, "failed to access class {} from class {} ({})", klass.external_name(),
          from.external_name(), describe_origins(klass, from));
  }
  if (!self.vm.has_modules) return;

  const Module& user = *from.package->module;
  const Module& owner = *klass.package->module;
  std::string reason;
  if (!from.loader->reads(user, owner)) {
    reason = fmt::format("{} does not read {}", describe_module(user), describe_module(owner));
  } else if (!from.loader->is_exported_to(user, *klass.package)) {
    reason = fmt::format("{} does not export {} to {}", describe_module(owner), dotted(klass.package->name),
                         describe_module(user));
  } else {
    return;
  }
  raise(self, error::illegal_access, "class {} (in {}) cannot access class {} (in {}) because {}", from.external_name(),
        describe_module(user), klass.external_name(), describe_module(owner), reason);
}

void check_access(Thread& self, Class& from, Class& named, const Field& field) {
  if (can_access(self, from, named, *field.holder, field.flags)) return;
  refuse_member(self, from, *field.holder, field.flags,
                fmt::format("field {}.{}", field.holder->external_name(), field.name()));
}

void check_access(Thread& self, Class& from, Class& named, const Method& method) {
  if (named.is_array() && method.name() == "clone") return;  // public in arrays (JLS 10.7)
  if (can_access(self, from, named, *method.holder, method.flags)) return;
  refuse_member(self, from, *method.holder, method.flags, fmt::format("method '{}'", method.signature()));
}

bool may_access_anything(const Vm& vm, const Class& klass) {
  return vm.known.magic_accessor != nullptr && klass.is_subtype_of(*vm.known.magic_accessor) &&
         (klass.loader->is_reflection || klass.loader->is_boot);
}

Class& nest_host_of(Thread& self, Class& klass) {
  if (klass.nest_host == nullptr) klass.nest_host = &find_nest_host(self, klass);
  return *klass.nest_host;
}

std::string describe_origin(const Class& klass) {
  return fmt::format("{} is in {}", klass.external_name(), describe_place(klass));
}

std::string describe_origins(const Class& first, const Class& second) {
  if (first.package->module != second.package->module) return describe_origin(first) + "; " + describe_origin(second);
  return fmt::format("{} and {} are in {}", first.external_name(), second.external_name(), describe_place(first));
}

}  // namespace insula::vm
