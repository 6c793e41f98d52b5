#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "insula/tenants.h"
#include "model/object.h"
#include "model/tenant.h"
#include "support/futex.h"

namespace insula::vm {

// Holds one kind of collection that an app asks for to a share of the wall time.
struct Pacer {
  std::atomic<bool> is_taken{};
  std::atomic<Deadline> next_turn{};
};

// A tenant other than the system. Whoever uses one across a safepoint holds a share of it.
class App final : public Tenant, public std::enable_shared_from_this<App> {
 public:
  using Tenant::Tenant;

  // Null for the system.
  static App* of(Tenant& tenant) { return tenant.is_system() ? nullptr : static_cast<App*>(&tenant); }

  // With the defaults filled in.
  TenantLimits limits() const;
  void set_limits(TenantLimits limits);

  void notice(const std::string& text) const;
  // Counts the hit. `consequence` ends the sentence "it is at its limit, so ...".
  void hit(Limit limit, const std::string& consequence);
  // A collection has confirmed that the app needs more than it may have. One that goes on like that is restarted.
  void strike(Limit limit);
  void collapse(const std::string& reason, bool should_restart);

  bool is_stopped() const { return stopped_at.load() != never; }

  TenantSetup setup;  // constant once a thread has entered

  // --- Usage ---

  std::atomic<std::int64_t> direct_bytes{};
  std::atomic<std::uint64_t> owned_threads{};
  std::atomic<std::uint64_t> open_files{};
  std::atomic<std::uint64_t> mapped_files{};
  std::atomic<std::int64_t> cpu_nanoseconds{};
  std::array<std::atomic<std::uint64_t>, limit_names.size()> limit_hits{};

  // --- limits/memory_quotas.cpp ---

  std::atomic<std::uint64_t> next_heap_review{};  // in allocated bytes
  Pacer young_collections;
  Pacer markings;

  // --- limits/governor.cpp ---

  std::int64_t cpu_allowed = 0;  // what cpu_nanoseconds may reach
  std::atomic<bool> is_throttled{};

  // --- jdk/ : global handles, or null until first use ---

  std::array<std::atomic<Ref*>, 96> scoped_statics{};  // by Field::scope
  std::atomic<Ref*> thread_group{};

  // --- Its end, in order ---

  std::atomic<bool> is_closing{};  // runs its shutdown code
  std::atomic<Deadline> stopped_at{never};
  std::atomic<bool> is_released{};  // the VM no longer points at it

 private:
  mutable std::mutex mutex_;  // guards what follows
  TenantLimits limits_;
  std::array<Deadline, limit_names.size()> quiet_until_{};
  std::deque<Deadline> strikes_;
  bool has_collapsed_ = false;
};

// "64 MiB", "1.5 GiB".
std::string describe_size(std::uint64_t bytes);

}  // namespace insula::vm
