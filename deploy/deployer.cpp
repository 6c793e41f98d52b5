#include "deploy/deployer.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cassert>
#include <thread>
#include <utility>

#include "config/app_name.h"
#include "config/quantities.h"
#include "deploy/deploy_error.h"
#include "deploy/unpack.h"

namespace insula {

namespace fs = std::filesystem;

namespace {

DeployError storage_error(const fs::filesystem_error& error) {
  return {DeployError::Kind::storage, fmt::format("{}: {}", error.path1().string(), error.code().message()),
          "Check the free space and the permissions of data_dir."};
}

DeployError no_such_app() { return {DeployError::Kind::not_found, "there is no such app", "GET /apps lists them."}; }

DeployError shutdown_error() {
  return {DeployError::Kind::shutting_down, "the daemon is shutting down", "Try again when it is back."};
}

}  // namespace

const VersionStatus* AppStatus::serving() const {
  const auto found = std::ranges::find(versions, VersionState::serving, &VersionStatus::state);
  return found == versions.end() ? nullptr : &*found;
}

struct Deployer::Version {
  void move_to(VersionState next) {
    [[maybe_unused]] const VersionState previous = state.exchange(next);
    assert(can_move(previous, next));
  }

  AppVersion spec;
  std::uint64_t bundle_size = 0;
  std::chrono::system_clock::time_point deployed_at;
  std::atomic<VersionState> state = VersionState::starting;
  // These two belong to the thread that is moving the version on.
  std::optional<ScratchPath> files;
  std::unique_ptr<HostedApp> hosted;
};

// The right to change one app. An app that is left with nothing stored goes with it.
class Deployer::Change {
 public:
  enum class Of { any_app, known_app, app_being_restored };

  Change(Deployer& deployer, const std::string& name, Of of) : deployer_{deployer} {
    const Lock lock{deployer.mutex_};
    if (of != Of::app_being_restored) check(name, of);
    entry_ = deployer.apps_.try_emplace(name).first;
    app().busy = true;
  }

  ~Change() {
    const Lock lock{deployer_.mutex_};
    app().busy = false;
    if (app().stored_number == 0) deployer_.apps_.erase(entry_);
  }

  Change(const Change&) = delete;
  Change& operator=(const Change&) = delete;

  App& app() const { return entry_->second; }

 private:
  void check(const std::string& name, Of of) const {
    if (deployer_.shutting_down_) throw shutdown_error();
    const auto found = deployer_.apps_.find(name);
    if (found == deployer_.apps_.end()) {
      if (of == Of::known_app) throw no_such_app();
    } else if (found->second.busy) {
      throw DeployError{DeployError::Kind::busy, "another change to this app is under way",
                        "Try again when it is done."};
    }
  }

  Deployer& deployer_;
  std::map<std::string, App>::iterator entry_;
};

Deployer::Deployer(const Settings& settings, BundleStore& store, AppHost& host)
    : settings_{settings},
      store_{store},
      host_{host},
      unloads_pending_{std::make_shared<std::atomic<std::uint64_t>>()} {
  for (const StoredBundle& bundle : stored_) {
    apps_[bundle.name] = {.stored_number = bundle.number, .last_number = bundle.number, .busy = true};
    host_.reserve(context_path_of(bundle.name));
  }
}

Deployer::~Deployer() { shut_down(); }

// --- Starting --------------------------------------------------------------------------------------------------------

void Deployer::start_stored_apps() {
  std::atomic<std::size_t> next = 0;
  const auto restore_some = [&] {
    for (std::size_t i = next++; i < stored_.size(); i = next++) restore(stored_[i]);
  };
  {
    const std::size_t threads = std::min<std::size_t>(std::thread::hardware_concurrency(), stored_.size());
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < threads) helpers.emplace_back(restore_some);
    restore_some();
  }
  const Lock lock{mutex_};
  restored_ = true;
}

void Deployer::restore(const StoredBundle& bundle) {
  const Change change{*this, bundle.name, Change::Of::app_being_restored};
  try {
    switch_to(start_version(bundle.name, bundle.number, bundle.file));
  } catch (const std::exception& error) {
    spdlog::error("{} version {} is stored but does not start: {:?}", bundle.name, bundle.number, error.what());
    const Lock lock{mutex_};
    change.app().failure = error.what();
  }
}

Deployer::Deployed Deployer::deploy(const std::string& name, const Upload& upload) {
  const auto count = [&](std::uint64_t& total) {
    const Lock lock{mutex_};
    ++total;
  };
  try {
    Deployed deployed = replace(name, upload);
    count(totals_.succeeded);
    return deployed;
  } catch (const fs::filesystem_error& error) {
    count(totals_.failed);
    throw storage_error(error);
  } catch (...) {
    count(totals_.failed);
    throw;
  }
}

// The order is the promise: nothing is stored that does not start, and nothing serves that is not stored.
Deployer::Deployed Deployer::replace(const std::string& name, const Upload& upload) {
  if (!is_valid_app_name(name)) {
    throw DeployError{DeployError::Kind::bad_name, "that is not a valid app name", std::string{app_name_rule}};
  }
  const Change change{*this, name, Change::Of::any_app};
  App& app = change.app();
  const ScratchPath bundle{store_.scratch_path("upload")};
  receive(upload, bundle.path());

  const VersionPtr version = start_version(name, app.last_number + 1, bundle.path());
  try {
    store_.commit(name, version->spec.number, bundle.path());
  } catch (...) {
    stop(version);
    throw;
  }
  Lock lock{mutex_};
  const bool is_new = std::exchange(app.stored_number, version->spec.number) == 0;
  lock.unlock();
  switch_to(version);
  lock.lock();
  return {is_new, status_of(name, app)};
}

void Deployer::receive(const Upload& upload, const fs::path& file) const {
  const auto check_size = [limit = settings_.bundles.max_size](std::uint64_t size) {
    if (size <= limit.count) return;
    throw DeployError{DeployError::Kind::too_large, "the bundle is over " + to_string(limit),
                      "Make it smaller, or raise bundles.max_size."};
  };
  check_size(upload.size.value_or(0));
  OpenFile out{file, O_WRONLY | O_CREAT | O_EXCL};
  std::vector<char> buffer(kib(64).count);
  std::uint64_t received = 0;
  while (const std::size_t size = upload.read(buffer)) {
    check_size(received += size);
    out.write({buffer.data(), size});
  }
}

Deployer::VersionPtr Deployer::start_version(const std::string& name, std::uint64_t number, const fs::path& bundle) {
  const auto version = std::make_shared<Version>();
  const fs::path& files = version->files.emplace(store_.scratch_path(name)).path();
  version->spec = {.name = name,
                   .number = number,
                   .context_path = context_path_of(name),
                   .folder = files / "app",
                   .temp_folder = files / "temp",
                   .settings = settings_.app(name)};
  version->bundle_size = fs::file_size(bundle);
  version->deployed_at = std::chrono::file_clock::to_sys(fs::last_write_time(bundle));
  fs::create_directories(version->spec.temp_folder);
  unpack_bundle(bundle, version->spec.folder, settings_.bundles);
  {
    const Lock lock{mutex_};
    if (shutting_down_) throw shutdown_error();
    App& app = apps_.at(name);
    std::erase_if(app.versions, [](const VersionPtr& old) { return old->state == VersionState::unloaded; });
    version->spec.tenant = host_.create_tenant(name);
    app.versions.push_back(version);
    app.last_number = number;
  }
  try {
    version->hosted = host_.start(version->spec);
  } catch (...) {
    unload(version);
    throw;
  }
  return version;
}

void Deployer::switch_to(const VersionPtr& version) {
  const Lock lock{mutex_};
  App& app = apps_.at(version->spec.name);
  host_.reserve(version->spec.context_path);
  version->hosted->publish();
  version->move_to(VersionState::serving);
  spdlog::info("{} version {} is serving at {}/", version->spec.name, version->spec.number, version->spec.context_path);
  app.failure.clear();
  retire_in_background(lock, std::exchange(app.serving, version));
  if (shutting_down_) retire_in_background(lock, std::exchange(app.serving, nullptr));
}

// --- Stopping --------------------------------------------------------------------------------------------------------

void Deployer::undeploy(const std::string& name) {
  const Change change{*this, name, Change::Of::known_app};
  App& app = change.app();
  try {
    store_.remove(name);
  } catch (const fs::filesystem_error& error) {
    throw storage_error(error);
  }
  Lock lock{mutex_};
  app.stored_number = 0;
  host_.release(context_path_of(name));
  retire_in_background(lock, std::exchange(app.serving, nullptr));
  version_stopped_.wait(lock, [&] {
    return std::ranges::none_of(app.versions, [](const VersionPtr& version) { return is_live(version->state); });
  });
  spdlog::info("{} is undeployed", name);
}

void Deployer::shut_down() {
  Lock lock{mutex_};
  shutting_down_ = true;
  for (auto& [name, app] : apps_) retire_in_background(lock, std::exchange(app.serving, nullptr));
  version_stopped_.wait(lock, [&] { return retiring_ == 0; });
}

void Deployer::retire_in_background(const Lock& /*held*/, VersionPtr version) {
  if (!version) return;
  version->move_to(VersionState::draining);
  std::thread{[this, version = std::move(version)] {
    retire(version);
    const Lock lock{mutex_};
    --retiring_;
    version_stopped_.notify_all();
  }}.detach();
  ++retiring_;
}

void Deployer::retire(const VersionPtr& version) {
  const AppVersion& spec = version->spec;
  const Duration drain_time = spec.settings.redeploy.drain_time;
  if (!version->hosted->drain(std::chrono::steady_clock::now() + drain_time)) {
    spdlog::warn("{} version {} still has requests after its drain_time of {}; they are cut off", spec.name,
                 spec.number, to_string(drain_time));
  }
  stop(version);
}

void Deployer::stop(const VersionPtr& version) {
  version->move_to(VersionState::stopping);
  std::exchange(version->hosted, nullptr)->stop();
  unload(version);
}

void Deployer::unload(const VersionPtr& version) {
  version->files.reset();
  ++*unloads_pending_;
  version->move_to(VersionState::unloading);
  host_.retire_tenant(version->spec.tenant, [version, pending = unloads_pending_] {
    spdlog::info("{} version {} is unloaded", version->spec.name, version->spec.number);
    version->move_to(VersionState::unloaded);
    --*pending;
  });
}

// --- Questions -------------------------------------------------------------------------------------------------------

AppStatus Deployer::status_of(const std::string& name, const App& app) {
  AppStatus status{.name = name, .failure = app.failure};
  bool is_leaving = false;
  for (const VersionPtr& version : app.versions) {
    const VersionState state = version->state;
    if (state == VersionState::unloaded) continue;
    is_leaving |= state == VersionState::draining || state == VersionState::stopping;
    status.versions.push_back(
        {version->spec.number, state, version->spec.tenant, version->bundle_size, version->deployed_at});
  }
  using enum AppStatus::State;
  status.state = app.serving ? running : !app.failure.empty() ? failed : is_leaving || !app.busy ? stopping : starting;
  return status;
}

std::vector<AppStatus> Deployer::apps() const {
  const Lock lock{mutex_};
  std::vector<AppStatus> all;
  all.reserve(apps_.size());
  for (const auto& [name, app] : apps_) all.push_back(status_of(name, app));
  return all;
}

AppStatus Deployer::app(const std::string& name) const {
  const Lock lock{mutex_};
  const auto found = apps_.find(name);
  if (found == apps_.end()) throw no_such_app();
  return status_of(name, found->second);
}

DeployTotals Deployer::totals() const {
  const Lock lock{mutex_};
  return {totals_.succeeded, totals_.failed, *unloads_pending_};
}

bool Deployer::is_ready() const {
  const Lock lock{mutex_};
  return restored_ && !shutting_down_;
}

}  // namespace insula
