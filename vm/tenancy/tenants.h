#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "insula/tenants.h"
#include "model/tenant.h"
#include "runtime/thread.h"

namespace insula::vm {

// The apps' tenants, from creation until their last class is gone.
class Tenants : Immovable {
 public:
  explicit Tenants(Vm& vm) : vm_(vm) {}

  TenantId create(std::string name);
  void enter(Thread& self, TenantId id);
  std::optional<TenantUsage> usage(TenantId id);

  // From here on a thread of ours collects, ever less often, until the tenant is unloaded.
  void retire(TenantId id, std::function<void()> on_unloaded);

  // A full collection that lets go of every retired tenant that can be.
  void collect(Thread& self);

 private:
  struct Record {
    std::unique_ptr<Tenant> tenant;
    std::function<void()> on_unloaded;
  };

  Tenant* find(TenantId id);
  bool has_retired();
  void run_unloader();
  void collect_retired(Thread& self, Cut cut);
  void release_unloaded(Thread& self);

  Vm& vm_;
  std::mutex mutex_;  // guards the rest
  std::map<TenantId, Record> records_;
  std::uint32_t last_id_ = 0;
  std::condition_variable retired_;
  bool has_unloader_ = false;
  std::size_t next_attempt_ = 0;
};

}  // namespace insula::vm
