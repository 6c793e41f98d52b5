#include "insula/tenants.h"
#include "jdk/boot.h"
#include "jdk/diagnostics/thread_dump.h"
#include "runtime/exceptions.h"
#include "tenancy/jdk/registries.h"
#include "tenancy/stopping/eviction.h"
#include "tenancy/supervision.h"
#include "tenancy/tenants.h"

namespace insula::vm {
namespace {

Tenants& process_tenants() {
  INSULA_CHECK(booted_vm() != nullptr && booted_vm()->tenancy != nullptr);
  return static_cast<Tenants&>(*booted_vm()->tenancy);
}

// Does nothing once the tenant is unloaded.
void with_app(TenantId tenant, FunctionRef<void(App&)> action) {
  if (const std::shared_ptr<App> app = process_tenants().apps.find(tenant)) action(*app);
}

// The host's threads have the system's large stacks, which a runaway recursion would fill and every pause then scan.
void apply_stack_size(Thread& self) {
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  const std::size_t usable = Thread::native_stack_size(self.vm.options.stack_size) - Thread::stack_reserve;
  self.overflow_limit = std::max(self.overflow_limit, here - usable);
  self.request_poll();
}

// What `action` throws has nowhere to go: the heap is full, and the host's next call will say so.
void run_in_vm(JNIEnv* env, FunctionRef<void(Thread&)> action) {
  Thread& self = Thread::of(env);
  const RunningRegion running{self};
  const HandleScope scope{self};
  catch_pending([&] { action(self); });
  self.exception = Ref::null;
}

}  // namespace

// Never destroyed, like the VM.
void host_tenants() {
  boot_with_tenancy([](Vm& vm) -> Tenancy& { return *new Tenants{vm}; });
}

TenantId create_tenant(std::string name) {
  const std::shared_ptr<App> app = process_tenants().apps.create(std::move(name));
  app->set_limits({});
  return app->id;
}

void set_up_tenant(TenantId tenant, TenantSetup setup) {
  limit_tenant(tenant, setup.limits);
  with_app(tenant, [&](App& app) { app.setup = std::move(setup); });
}

void limit_tenant(TenantId tenant, const TenantLimits& limits) {
  with_app(tenant, [&](App& app) { app.set_limits(limits); });
  if (limits.cpu != 0 || limits.request_time.count() != 0) process_tenants().governor.look_again();
}

void enter_tenant(JNIEnv* env, TenantId tenant) {
  run_in_vm(env, [&](Thread& self) {
    with_app(tenant, [&](App& app) {
      if (app.is_released) return;
      change_owner(self, &app);
      apply_stack_size(self);
      change_payer(self, &app);
      if (!app.is_stopped()) join_thread_group(self, app);
    });
  });
}

void begin_work(JNIEnv* env, std::chrono::steady_clock::time_point deadline) {
  // Not `never`, which says that there is no work to cut short.
  Thread::of(env).supervision->work_deadline.store(std::min(deadline, never - Clock::duration{1}),
                                                   std::memory_order_relaxed);
}

bool end_work(JNIEnv* env) {
  Supervision& supervision = *Thread::of(env).supervision;
  supervision.work_deadline = never;
  return std::exchange(supervision.stop, {}).has_begun;
}

void cut_work_short(TenantId tenant) {
  booted_vm()->threads.for_each([&](Thread& thread) {
    const App* owner = thread.supervision->owner;
    Deadline deadline = thread.supervision->work_deadline;
    if (owner != nullptr && owner->id == tenant && deadline != never)
      thread.supervision->work_deadline.compare_exchange_strong(deadline, std::min(deadline, Clock::now()));
  });
  process_tenants().governor.look_again();
}

void report_limit_hit(TenantId tenant, Limit limit, const std::string& consequence) {
  with_app(tenant, [&](App& app) { app.hit(limit, consequence); });
}

void prepare_to_stop(TenantId tenant) {
  with_app(tenant, [](App& app) { app.is_closing = true; });
}

void run_exit_hooks(JNIEnv* env) {
  run_in_vm(env, [](Thread& self) { run_own_exit_hooks(self); });
}

void stop_tenant(TenantId tenant) {
  with_app(tenant, [](App& app) { evict(*booted_vm(), process_tenants().governor, app); });
}

void retire_tenant(TenantId tenant, std::function<void()> on_unloaded) {
  with_app(tenant,
           [&](App& app) { process_tenants().unloader.retire(app.shared_from_this(), std::move(on_unloaded)); });
}

void collect(JNIEnv* env) {
  run_in_vm(env, [](Thread& self) { process_tenants().unloader.hurry(self); });
}

std::optional<TenantUsage> tenant_usage(TenantId tenant) {
  const std::shared_ptr<App> app = process_tenants().apps.find(tenant);
  if (!app) return std::nullopt;
  if (app->threads != 0) {
    booted_vm()->threads.for_each([&](Thread& thread) {
      if (thread.tenant == app.get()) charge_cpu(thread);
    });
  }
  TenantUsage usage{.heap_bytes = app->heap_bytes,
                    .live_bytes = app->live_bytes,
                    .allocated_bytes = app->allocated_bytes,
                    .metaspace_bytes = app->metaspace_bytes,
                    .direct_memory_bytes = static_cast<std::uint64_t>(std::max<std::int64_t>(app->direct_bytes, 0)),
                    .classes = app->classes,
                    .threads = app->owned_threads,
                    .open_files = app->open_files,
                    .cpu_time = std::chrono::nanoseconds{app->cpu_nanoseconds}};
  std::ranges::copy(app->limit_hits, usage.limit_hits.begin());
  return usage;
}

// The dumping thread has no Java object, so this works when the heap is full.
std::string tenant_thread_dump(TenantId tenant) {
  Vm& vm = *booted_vm();
  Thread* self = vm.threads.add_internal(vm);
  if (self == nullptr) return {};
  Threads::adopt(*self);
  self->leave_safe_region();
  std::string dump = thread_dump(*self, [&](const Thread& thread) {
    const App* owner = thread.supervision->owner;
    return (owner != nullptr ? owner->id : thread.tenant->id) == tenant;
  });
  vm.threads.remove(*self);
  return dump;
}

std::vector<Leak> leaks() { return process_tenants().unloader.leaks(); }

}  // namespace insula::vm
