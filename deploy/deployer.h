#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "deploy/app_host.h"
#include "deploy/bundle_store.h"
#include "deploy/version_state.h"

namespace insula {

struct VersionStatus {
  std::uint64_t number = 0;
  VersionState state = VersionState::starting;
  vm::TenantId tenant = vm::TenantId::system;
  std::uint64_t bundle_size = 0;
  std::chrono::system_clock::time_point deployed_at;
};

struct AppStatus {
  enum class State { starting, running, stopping, failed };

  std::string name;
  State state = State::starting;
  std::string failure;                  // why the stored version did not start
  std::vector<VersionStatus> versions;  // oldest first, until each is unloaded

  const VersionStatus* serving() const;
};

struct DeployTotals {
  std::uint64_t succeeded = 0;
  std::uint64_t failed = 0;
  std::uint64_t unloads_pending = 0;
};

// Keeps the apps that run in step with those that are stored. Changes to different apps run side by side; they block,
// and throw DeployError. Questions never wait for a change.
class Deployer {
 public:
  struct Upload {
    std::optional<std::uint64_t> size;                 // if it is known beforehand
    std::function<std::size_t(std::span<char>)> read;  // 0 at the end; what it throws passes through deploy()
  };

  struct Deployed {
    bool is_new = false;
    AppStatus app;
  };

  // Takes note of the stored apps; start_stored_apps() must follow.
  Deployer(const Settings& settings, BundleStore& store, AppHost& host);
  ~Deployer();

  // An app that no longer starts stays stored, and is listed as failed.
  void start_stored_apps();

  // Returns once the new version is on disk and serves. The one that it replaces drains meanwhile.
  Deployed deploy(const std::string& name, const Upload& upload);
  // Returns once all the app's versions have stopped.
  void undeploy(const std::string& name);
  // Refuses further changes, and drains and stops every app, leaving them stored. Does not wait for a version that is
  // still starting. May be called more than once.
  void shut_down();

  std::vector<AppStatus> apps() const;
  AppStatus app(const std::string& name) const;
  DeployTotals totals() const;
  // From when the stored apps have started until shutdown begins.
  bool is_ready() const;

 private:
  struct Version;
  using VersionPtr = std::shared_ptr<Version>;
  using Lock = std::unique_lock<std::mutex>;

  struct App {
    std::vector<VersionPtr> versions;
    VersionPtr serving;
    std::uint64_t stored_number = 0;  // 0 until a version is on disk
    std::uint64_t last_number = 0;
    std::string failure;
    bool busy = false;  // a change is under way, and only that change may remove the app
  };

  class Change;

  Deployed replace(const std::string& name, const Upload& upload);
  void receive(const Upload& upload, const std::filesystem::path& file) const;
  void restore(const StoredBundle& bundle);
  VersionPtr start_version(const std::string& name, std::uint64_t number, const std::filesystem::path& bundle);
  void switch_to(const VersionPtr& version);
  void retire_in_background(const Lock& held, VersionPtr version);
  void retire(const VersionPtr& version);
  void stop(const VersionPtr& version);
  void unload(const VersionPtr& version);
  static AppStatus status_of(const std::string& name, const App& app);

  const Settings& settings_;
  BundleStore& store_;
  AppHost& host_;
  const std::vector<StoredBundle> stored_ = store_.list();
  const std::shared_ptr<std::atomic<std::uint64_t>> unloads_pending_;  // the VM may call back after we are gone

  mutable std::mutex mutex_;  // never held while an app's code runs or the disk is touched
  std::condition_variable version_stopped_;
  std::map<std::string, App> apps_;
  DeployTotals totals_;
  unsigned retiring_ = 0;
  bool restored_ = false;
  bool shutting_down_ = false;
};

}  // namespace insula
