#include "tenancy/tenants.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <vector>

#include "jdk/java_threads.h"
#include "runtime/collection.h"
#include "runtime/vm.h"
#include "tenancy/harmless_edges.h"

namespace insula::vm {
namespace {

using namespace std::chrono_literals;

struct UnloadAttempt {
  std::chrono::milliseconds delay;
  Cut cut;
};

// The first attempts spare the neighbours' soft references. The pauses between let the tenant's last threads end, and
// let finalizers and cleaners drop what the attempt before has found.
constexpr UnloadAttempt unload_attempts[] = {{100ms, Cut::for_retired},
                                             {400ms, Cut::for_retired},
                                             {1s, Cut::all},
                                             {3s, Cut::all},
                                             {15s, Cut::for_retired},
                                             {60s, Cut::all}};

// After those the tenant is pinned, and more pauses would only hurt. It goes when some other collection frees it.
constexpr auto pinned_check_interval = 1s;

bool is_unloaded(const Tenant& tenant) { return tenant.retired && tenant.arenas == 0; }

}  // namespace

TenantId Tenants::create(std::string name) {
  const std::lock_guard lock{mutex_};
  const TenantId id{++last_id_};
  records_[id].tenant = std::make_unique<Tenant>(id, std::move(name));
  return id;
}

void Tenants::enter(Thread& self, TenantId id) {
  const std::lock_guard lock{mutex_};
  Tenant* tenant = find(id);
  self.change_tenant(tenant != nullptr ? *tenant : vm_.system_tenant);
}

std::optional<TenantUsage> Tenants::usage(TenantId id) {
  const std::lock_guard lock{mutex_};
  const Tenant* tenant = find(id);
  if (tenant == nullptr) return std::nullopt;
  return TenantUsage{.heap_bytes = tenant->heap_bytes,
                     .allocated_bytes = tenant->allocated_bytes,
                     .metaspace_bytes = tenant->metaspace_bytes,
                     .classes = tenant->classes,
                     .threads = tenant->threads};
}

void Tenants::retire(TenantId id, std::function<void()> on_unloaded) {
  const std::lock_guard lock{mutex_};
  Record& record = records_.at(id);
  record.tenant->retired = true;
  record.on_unloaded = std::move(on_unloaded);
  next_attempt_ = 0;
  retired_.notify_one();
  if (!std::exchange(has_unloader_, true)) std::thread{&Tenants::run_unloader, this}.detach();
}

void Tenants::collect(Thread& self) {
  const auto any_retired = [&] {
    const std::lock_guard lock{mutex_};
    return has_retired();
  };
  collect_retired(self, any_retired() ? Cut::for_retired : Cut::by_age);
  if (any_retired()) collect_retired(self, Cut::all);
}

Tenant* Tenants::find(TenantId id) {
  if (id == TenantId::system) return &vm_.system_tenant;
  const auto found = records_.find(id);
  return found != records_.end() ? found->second.tenant.get() : nullptr;
}

bool Tenants::has_retired() {
  return std::ranges::any_of(records_, [](const auto& entry) { return entry.second.tenant->retired.load(); });
}

// It is a Java thread only while it works.
void Tenants::run_unloader() {
  name_native_thread("unloader");
  std::unique_lock lock{mutex_};
  while (has_retired()) {
    const std::size_t attempt = next_attempt_;
    const bool is_pinned = attempt == std::size(unload_attempts);
    // A tenant that retires meanwhile starts the attempts over, but cannot put off the first.
    const auto is_overtaken = [&] { return next_attempt_ != attempt; };
    if (retired_.wait_for(lock, is_pinned ? pinned_check_interval : unload_attempts[attempt].delay, is_overtaken))
      continue;
    if (is_pinned &&
        std::ranges::none_of(records_, [](const auto& entry) { return is_unloaded(*entry.second.tenant); }))
      continue;
    if (!is_pinned) ++next_attempt_;

    lock.unlock();
    if (Thread* self = attach_thread(vm_, "Insula unloader", {}, true)) {
      self->leave_safe_region();
      is_pinned ? release_unloaded(*self) : collect_retired(*self, unload_attempts[attempt].cut);
      detach_thread(*self);
    }
    lock.lock();
  }
  has_unloader_ = false;
}

void Tenants::collect_retired(Thread& self, Cut cut) {
  if (cut != Cut::by_age) cut_harmless_edges(self);
  vm::collect(self, {.scope = Scope::full, .cut = cut, .cause = cut == Cut::by_age ? "requested" : "unloading an app"});
  release_unloaded(self);
}

// What outlives a tenant, threads and objects alike, passes to the system.
void Tenants::release_unloaded(Thread& self) {
  std::vector<Record> released;
  while_paused(self, [&] {
    const std::lock_guard lock{mutex_};
    for (auto next = records_.begin(); next != records_.end();) {
      const auto entry = next++;
      Tenant& tenant = *entry->second.tenant;
      if (!is_unloaded(tenant)) continue;
      vm_.threads.for_each([&](Thread& thread) {
        if (thread.tenant == &tenant) thread.change_tenant(vm_.system_tenant);
      });
      vm_.heap.disown(tenant);
      released.push_back(std::move(records_.extract(entry).mapped()));
    }
  });
  const SafeRegion calling_the_host{self};
  for (const Record& record : released) record.on_unloaded();
}

}  // namespace insula::vm
