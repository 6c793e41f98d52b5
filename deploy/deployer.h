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
#include "deploy/unpacked_libraries.h"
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
  enum class State { starting, running, stopping, stopped, failed, restarting };

  std::string name;
  State state = State::starting;
  std::string failure;                  // why the stored version did not start, or collapsed
  std::uint64_t restarts = 0;           // after collapses
  std::vector<VersionStatus> versions;  // oldest first, until each is unloaded
  std::vector<StoredBundle> history;    // the earlier versions that a rollback can return to, oldest first
  std::uint64_t stored_version = 0;     // the one that runs, or would; 0 before the first is on disk
  AppLimits limits;
  WorkerSettings workers;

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
    bool may_replace = true;
    std::string tag;  // if not empty, the bundle is also kept under this tag

    // Throws DeployError if the file cannot be read.
    static Upload of_file(const std::filesystem::path& file);
  };

  struct Deployed {
    bool is_new = false;
    AppStatus app;
  };

  // Takes note of the stored apps, whose requests wait from here on; start_stored_apps() must follow.
  Deployer(Settings settings, BundleStore& store, AppHost& host);
  ~Deployer();

  // An app that no longer starts stays stored, and is listed as failed.
  void start_stored_apps();

  // Returns once the new version is on disk and serves. The one that it replaces drains meanwhile.
  Deployed deploy(const std::string& name, const Upload& upload);
  // The bundle that was once deployed with `tag`.
  Upload tagged(const std::string& name, const std::string& tag) const;
  // Puts an earlier version, by default the one before, in the place of those after it, which are removed.
  AppStatus roll_back(const std::string& name, std::optional<std::uint64_t> to);
  // Replaces the running version with a fresh copy of itself.
  AppStatus reload(const std::string& name);
  // Neither minds an app that is in that state already. A stopped app stays so when the daemon starts again.
  AppStatus start(const std::string& name);
  AppStatus stop(const std::string& name);
  // This and stop() return once all the app's versions have stopped.
  void undeploy(const std::string& name);
  // New limits apply to the running versions; the apps' other settings apply from their next start.
  void reconfigure(Settings settings);
  // Refuses further changes, and drains and stops every app, leaving them stored. Does not wait for a version that is
  // still starting. May be called more than once.
  void shut_down();

  std::vector<AppStatus> apps() const;
  AppStatus app(const std::string& name) const;
  // Calls `look` with the app's serving version, which does not stop meanwhile.
  void inspect(const std::string& name, const std::function<void(HostedApp&, const AppVersion&)>& look) const;
  DeployTotals totals() const;
  // From when the stored apps have started until shutdown begins.
  bool is_ready() const;
  bool is_shutting_down() const;

 private:
  struct Version;
  using VersionPtr = std::shared_ptr<Version>;
  using Lock = std::unique_lock<std::mutex>;

  struct App {
    std::vector<VersionPtr> versions;
    VersionPtr serving;
    std::vector<StoredBundle> stored;  // empty until a version is on disk
    std::uint64_t last_number = 0;
    std::string failure;
    std::optional<std::chrono::steady_clock::time_point> restart_due;
    Duration back_off{};
    std::uint64_t restarts = 0;
    bool is_stopped = false;
    bool busy = false;  // a change is under way, and only that change may remove the app
  };

  class Change;

  // Makes a change durable, and returns the app's bundles as they then are.
  using Record = std::function<std::vector<StoredBundle>()>;

  Deployed replace(const std::string& name, const Upload& upload);
  void receive(const Upload& upload, const std::filesystem::path& file) const;
  void restore(const std::string& name);
  void start_again(const Change& change);
  void put_in_service(const Change& change, const StoredBundle& bundle, const Record& record);
  void take_over(const Change& change, const VersionPtr& version, const Record& record);
  VersionPtr unpack(const std::string& name, const StoredBundle& bundle);
  void start_version(App& app, const VersionPtr& version);
  void switch_to(const Lock& held, App& app, const VersionPtr& version);
  void stop_all_versions(App& app);
  void retire_in_background(const Lock& held, VersionPtr version);
  void retire(const VersionPtr& version, Duration drain_time);
  void stop_version(const VersionPtr& version);
  void unload(const VersionPtr& version);

  // In deployer_collapse.cpp.
  void note_collapse(const VersionPtr& version, const std::string& reason, bool restart);
  void refuse_if_collapsed(const Version& version) const;
  void take_out_of_service(const Lock& held, App& app);
  void schedule_restart(const Lock& held, const std::string& name, App& app);
  void restart_when_due(const std::string& name, std::chrono::steady_clock::time_point due);

  BundleLimits bundle_limits() const;
  AppStatus status_of(const std::string& name, const App& app) const;

  BundleStore& store_;
  AppHost& host_;
  UnpackedLibraries libraries_;
  std::vector<std::string> to_restore_;
  const std::shared_ptr<std::atomic<std::uint64_t>> unloads_pending_;  // the VM may call back after we are gone

  mutable std::mutex mutex_;  // never held while an app's code runs or the disk is touched
  std::condition_variable version_stopped_;
  Settings settings_;
  std::map<std::string, App> apps_;
  DeployTotals totals_;
  unsigned retiring_ = 0;
  unsigned reviving_ = 0;
  bool restored_ = false;
  bool shutting_down_ = false;
};

}  // namespace insula
