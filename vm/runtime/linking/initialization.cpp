#include "runtime/linking/initialization.h"

#include <algorithm>

#include "runtime/calls.h"
#include "runtime/fields.h"
#include "runtime/linking/loading.h"
#include "runtime/linking/resolution.h"
#include "runtime/linking/verification.h"
#include "runtime/tenancy.h"

namespace insula::vm {
namespace {

void constrain_overrides(Thread& self, Class& klass) {
  for (std::uint32_t i = 0; klass.super != nullptr && i < klass.super->vtable_length; ++i) {
    const Method& inherited = *klass.super->vtable()[i];
    if (&inherited == klass.vtable()[i]) continue;
    self.vm.loader_constraints.impose(self, klass, *inherited.holder, {inherited.name(), inherited.descriptor()});
  }
}

// A default method is constrained when it is selected, as it takes a search to find it.
void constrain_implementations(Thread& self, Class& klass) {
  if (klass.is_interface() || klass.loader->is_boot) return;
  for (const InterfaceTable& table : klass.itable) {
    for (const Method& declared : table.interface->methods) {
      if (declared.dispatch != Dispatch::itable) continue;
      if (const Method* method = nearest_declaration(klass, declared, AccessFlags::static_ | AccessFlags::private_))
        self.vm.loader_constraints.impose(self, *method->holder, *table.interface,
                                          {method->name(), method->descriptor()});
    }
  }
}

// Steps 1 to 6 of JVMS 5.5. The state before, which is `linked` if the initialization has fallen to this thread.
// Nothing if another thread is still at it after a while.
std::optional<ClassState> try_claim(Thread& self, Class& klass) {
  InitializationLock& guard = self.vm.initialization_lock;
  const SafeRegion waiting{self};
  std::unique_lock lock{guard.mutex};
  const auto is_decided = [&] { return klass.state != ClassState::initializing || klass.initializer == &self; };
  if (!guard.state_changed.wait_for(lock, Tenancy::patience, is_decided)) return std::nullopt;
  if (klass.state != ClassState::linked) return klass.state.load();
  klass.initializer = &self;
  return klass.state.exchange(ClassState::initializing);
}

ClassState claim(Thread& self, Class& klass) {
  while (true) {
    if (const std::optional<ClassState> before = try_claim(self, klass)) return *before;
    if (self.vm.tenancy != nullptr) self.vm.tenancy->while_blocked(self, {});
  }
}

void conclude(Thread& self, Class& klass, ClassState state) {
  InitializationLock& guard = self.vm.initialization_lock;
  const std::lock_guard lock{guard.mutex};
  klass.initializer = nullptr;
  klass.state = state;
  guard.state_changed.notify_all();
}

void assign_constant_values(Thread& self, Class& klass) {
  for (const Field& field : klass.fields) {
    if (!field.flags.is_static() || field.info->constant_value == 0) continue;
    const Slot value = resolve_constant(self, klass, field.info->constant_value);
    store_field(statics_of(field), field, value);
  }
}

// Whether the interface is to be initialized with the classes that implement it, and is not yet.
bool is_due(const Class& interface) {
  return !interface.is_initialized() && std::ranges::any_of(interface.methods, [](const Method& method) {
    return !method.flags.has_any(AccessFlags::abstract | AccessFlags::static_);
  });
}

// `seen` keeps a ladder of diamonds from taking exponential time.
void initialize_superinterfaces(Thread& self, const Class& klass, std::vector<const Class*>& seen) {
  for (Class* interface : klass.interfaces) {
    if (std::ranges::count(seen, interface) != 0) continue;
    seen.push_back(interface);
    initialize_superinterfaces(self, *interface, seen);
    if (is_due(*interface)) initialize(self, *interface);
  }
}

// Nothing may be pending. Does without the stack trace if stack or heap have run out.
void remember_failure(Thread& self, Class& klass, Handle thrown) {
  auto& failure = klass.arena->make<InitializationFailure>();
  const std::string thread =
      self.object != Ref::null ? text_of(self, get_field(self, Handle{&self.object}, "name")) : "";
  failure.message =
      klass.arena->copy(fmt::format("Exception {} [in thread \"{}\"]", describe_throwable(self, thrown), thread));
  klass.initialization_failure = &failure;
  catch_pending([&] {
    Method& getter = jdk_method(self, *self.vm.known.throwable, {"getStackTrace", "()[Ljava/lang/StackTraceElement;"});
    klass.arena->keep(failure.stack_trace, call<Handle>(self, getter, thrown).raw());
  });
  self.exception = Ref::null;
}

void run_initializer(Thread& self, Class& klass) {
  Method* initializer = klass.declared_method({"<clinit>", "()V"});
  if (initializer == nullptr) return;
  initializer->invoke(self, nullptr);
  if (!self.has_exception()) return;
  const Handle thrown = self.take_exception();
  remember_failure(self, klass, thrown);
  if (thrown.is_instance_of(boot_class(self, "java/lang/Error"))) raise(self, thrown);
  raise(self, construct(self, boot_class(self, error::in_initializer.name), "(Ljava/lang/Throwable;)V", thrown));
}

[[noreturn]] void raise_earlier_failure(Thread& self, const Class& klass) {
  const Handle cause = new_throwable(self, error::in_initializer, klass.initialization_failure->message);
  if (const Handle trace = self.handle(klass.initialization_failure->stack_trace))
    call_virtual(self, cause, {"setStackTrace", "([Ljava/lang/StackTraceElement;)V"}, trace);
  raise(self, new_throwable(self, error::no_class_def, "Could not initialize class " + klass.external_name(), cause));
}

}  // namespace

// Several threads may verify a class at once; they come to the same verdict.
void link(Thread& self, Class& klass) {
  if (klass.state != ClassState::loaded) return;
  const HandleScope scope{self};
  self.mirror(klass);
  self.check_stack();
  if (klass.super != nullptr) link(self, *klass.super);
  for (Class* interface : klass.interfaces) link(self, *interface);
  verify_class(self, klass);
  constrain_overrides(self, klass);
  constrain_implementations(self, klass);

  const std::lock_guard lock{self.vm.initialization_lock.mutex};
  if (klass.state != ClassState::loaded) return;
  klass.resolved = {klass.arena->make_array<Resolved>(klass.image->resolved_count).data(), *klass.image};
  klass.state = ClassState::linked;
}

void initialize_slowly(Thread& self, Class& klass) {
  const HandleScope scope{self};
  self.mirror(klass);
  link(self, klass);
  const ClassState before = claim(self, klass);
  if (before == ClassState::failed) raise_earlier_failure(self, klass);
  if (before != ClassState::linked) return;

  const auto run = [&] {
    assign_constant_values(self, klass);
    if (klass.super != nullptr && !klass.is_interface()) {
      initialize(self, *klass.super);
      std::vector<const Class*> seen;
      initialize_superinterfaces(self, klass, seen);
    }
    run_initializer(self, klass);
  };
  try {
    Tenancy* tenancy = self.vm.tenancy;
    tenancy != nullptr ? tenancy->initialize_as_owner(self, klass, run) : run();
  } catch (const PendingException&) {
    const Handle thrown = self.take_exception();
    if (klass.initialization_failure == nullptr) remember_failure(self, klass, thrown);
    conclude(self, klass, ClassState::failed);
    raise(self, thrown);
  }
  conclude(self, klass, ClassState::initialized);
}

}  // namespace insula::vm
