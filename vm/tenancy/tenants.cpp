#include "tenancy/tenants.h"

#include "jdk/jdk.h"
#include "runtime/exceptions.h"
#include "tenancy/jdk/scoped_statics.h"
#include "tenancy/jdk/thread_owners.h"
#include "tenancy/jdk/wrappers.h"
#include "tenancy/limits/descriptors.h"
#include "tenancy/shared_monitors.h"
#include "tenancy/stopping/position.h"
#include "tenancy/stopping/stops.h"

namespace insula::vm {
namespace {

// Gives the calling thread's java.lang.Thread another value in one field until the scope ends.
class LentField : Immovable {
 public:
  LentField(Thread& self, std::string_view name, Handle value)
      : thread_(&self.object), name_(name), before_(get_field(self, thread_, name)) {
    set_field(thread_, name, value);
  }
  ~LentField() { set_field(thread_, name_, before_); }

 private:
  Handle thread_;
  std::string_view name_;
  Handle before_;
};

}  // namespace

Tenants::Tenants(Vm& vm) : vm(vm) { watch_descriptors_of(static_cast<Jdk&>(*vm.library).installation.libjava()); }

// --- Classes ---

void Tenants::adapt(Class& klass) {
  scope_statics_of(klass);
  wrap_methods_of(vm, klass);
}

void Tenants::on_library_loaded(void* library) { watch_descriptors_of(library); }

Object* Tenants::scoped_statics(Thread& self, const Field& field) { return own_statics(self, field); }

// A failure in a shared class's initializer would poison it for everybody, and what it keeps would outlive the app.
// So it meets nothing of the app that happens to run it: no quota, stop, full stack, interrupt or inherited value.
void Tenants::initialize_as_owner(Thread& self, Class& klass, FunctionRef<void()> initializer) {
  App* owner = App::of(klass.arena->tenant());
  if (owner == payer_of(self)) return initializer();
  const PayingAs paying{self, owner};
  if (owner != nullptr) return initializer();

  const Shelter shelter{self};
  const Handle java_thread{&self.object};
  const LentField context_loader{self, "contextClassLoader", Handle{&klass.loader->object}};
  const LentField group{self, "group", Jdk::of(self).main_group};
  const LentField inheritable_locals{self, "inheritableThreadLocals", Handle{}};
  const bool was_interrupted = self.is_interrupted();
  java_thread.set(vm.known.thread_interrupted, false);
  const Finally restore{[&] {
    if (was_interrupted) java_thread.set(vm.known.thread_interrupted, true);
    self.request_poll();
  }};
  const ScopedValue deeper{self.overflow_limit,
                           self.overflow_limit - std::min(self.initializer_reserve, self.overflow_limit)};
  const ScopedValue<std::size_t> no_more_reserve{self.initializer_reserve, 0};
  self.request_poll();
  initializer();
}

// --- Threads ---

Tenant& Tenants::admit_thread(Thread& self, Handle java_thread) {
  App* owner = owner_of_new_thread(self, java_thread);
  if (owner == nullptr) {
    // It will work for every app, so it must not start as this one's.
    Handle loader = get_field(self, java_thread, "contextClassLoader");
    while (loader && !tenant_of(vm, loader.raw()).is_system()) loader = get_field(self, loader, "parent");
    set_field(java_thread, "contextClassLoader", loader);
    return vm.system_tenant;
  }
  const std::uint64_t limit = owner->limits().threads;
  const bool is_exempt = owner->is_closing || is_sheltered(self);
  if (!owner->is_stopped() && owner->owned_threads < (is_exempt ? 2 * limit : limit)) return *owner;

  const std::string why =
      owner->is_stopped() ? owner->name + " has stopped" : fmt::format("{} may have {} threads", owner->name, limit);
  if (!owner->is_stopped()) owner->hit(Limit::threads, fmt::format("it gets OutOfMemoryError ({})", why));
  raise(self, error::out_of_memory, "unable to create native thread: {}", why);
}

// Like its Thread, a Supervision is reused and never freed.
void Tenants::on_thread_added(Thread& thread) {
  if (thread.supervision == nullptr) thread.supervision = new Supervision;
  Supervision& supervision = *thread.supervision;
  App* app = payer_of(thread);
  supervision.payer = app != nullptr ? app->shared_from_this() : nullptr;
  change_owner(thread, app);
}

void Tenants::on_thread_removed(Thread& thread) {
  charge_cpu(thread);
  change_owner(thread, nullptr);
  std::destroy_at(thread.supervision);
  std::construct_at(thread.supervision);
}

void Tenants::while_waiting(Thread& self) noexcept { interrupt_if_stopped(self); }

void Tenants::at_poll(Thread& self) {
  stop_at_poll(self);
  hold_back_if_throttled(self);
}

void Tenants::before_parking(Thread& self) { stop_before_parking(self); }

void Tenants::while_blocked(Thread& self, Handle monitor) {
  stop_while_blocked(self);
  if (monitor) split_if_shared_by_accident(self, monitor);
}

bool Tenants::is_unwinding(const Thread& self) const { return self.supervision->stop.is_unwinding; }

bool Tenants::may_catch(Thread& self, const Method& method, const ExceptionHandler& handler) const {
  return may_catch_stop(self, method, handler);
}

// --- Memory ---

void Tenants::admit_heap(Thread& self, std::size_t size) { quotas.admit_heap(self, *payer_of(self), size); }

void Tenants::admit_metaspace(Thread& self, Tenant& app, std::size_t size) {
  quotas.admit_metaspace(self, *App::of(app), size);
}

bool Tenants::make_room(Thread& self) { return quotas.make_room(self); }

}  // namespace insula::vm
