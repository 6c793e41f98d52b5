#pragma once

#include "runtime/tenancy.h"
#include "tenancy/apps.h"
#include "tenancy/limits/governor.h"
#include "tenancy/limits/memory_quotas.h"
#include "tenancy/unloading/unloader.h"

namespace insula::vm {

// The tenancy layer: its parts, and the runtime's way to them.
class Tenants final : public Tenancy, Immovable {
 public:
  explicit Tenants(Vm& vm);

  static Tenants& of(const Thread& self) { return static_cast<Tenants&>(*self.vm.tenancy); }

  void adapt(Class& klass) override;
  void on_library_loaded(void* library) override;
  Object* scoped_statics(Thread& self, const Field& field) override;
  void initialize_as_owner(Thread& self, Class& klass, FunctionRef<void()> initializer) override;

  Tenant& admit_thread(Thread& self, Handle java_thread) override;
  void on_thread_added(Thread& thread) override;
  void on_thread_removed(Thread& thread) override;
  void while_waiting(Thread& self) noexcept override;
  void at_poll(Thread& self) override;
  void before_parking(Thread& self) override;
  void while_blocked(Thread& self, Handle monitor) override;
  bool is_unwinding(const Thread& self) const override;
  bool may_catch(Thread& self, const Method& method, const ExceptionHandler& handler) const override;

  void admit_heap(Thread& self, std::size_t size) override;
  void admit_metaspace(Thread& self, Tenant& app, std::size_t size) override;
  bool make_room(Thread& self) override;

  Vm& vm;
  Apps apps;
  Governor governor{vm, apps};
  MemoryQuotas quotas{vm, apps};
  Unloader unloader{vm, apps, governor};
};

}  // namespace insula::vm
