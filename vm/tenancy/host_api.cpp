#include "insula/tenants.h"

#include "jdk/boot.h"
#include "tenancy/tenants.h"

namespace insula::vm {
namespace {

// Never destroyed, like the VM.
Tenants& process_tenants() {
  INSULA_CHECK(booted_vm() != nullptr);
  static Tenants& tenants = *new Tenants{*booted_vm()};
  return tenants;
}

}  // namespace

TenantId create_tenant(std::string name) { return process_tenants().create(std::move(name)); }

void enter_tenant(JNIEnv* env, TenantId tenant) {
  const RunningRegion running{Thread::of(env)};
  process_tenants().enter(Thread::of(env), tenant);
}

void retire_tenant(TenantId tenant, std::function<void()> on_unloaded) {
  process_tenants().retire(tenant, std::move(on_unloaded));
}

std::optional<TenantUsage> tenant_usage(TenantId tenant) { return process_tenants().usage(tenant); }

void collect(JNIEnv* env) {
  const RunningRegion running{Thread::of(env)};
  process_tenants().collect(Thread::of(env));
}

}  // namespace insula::vm
