#include "deploy/deployer.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <future>
#include <thread>
#include <utility>

#include "config/app_name.h"
#include "config/quantities.h"
#include "deploy/deployer_parts.h"
#include "deploy/in_parallel.h"
#include "deploy/unpack.h"

namespace insula {

namespace fs = std::filesystem;

namespace {

constexpr Duration drain_time_after_collapse = std::chrono::seconds{1};

template <class Step>
auto naming_disk_faults(Step step) {
  try {
    return step();
  } catch (const fs::filesystem_error& error) {
    throw DeployError{DeployError::Kind::storage, fmt::format("{}: {}", error.path1().string(), error.code().message()),
                      "Check the free space and the permissions of data_dir."};
  }
}

void check_name(std::string_view name, std::string_view what) {
  if (is_valid_app_name(name)) return;
  throw DeployError{DeployError::Kind::bad_name, fmt::format("that is not a valid {}", what),
                    std::string{app_name_rule}};
}

}  // namespace

Deployer::Upload Deployer::Upload::of_file(const fs::path& file) {
  const auto unreadable = [file] {
    return DeployError{DeployError::Kind::bad_bundle, fmt::format("{}: {}", file.string(), std::strerror(errno)),
                       "Name a WAR or JAR that the daemon's user can read."};
  };
  const auto in = std::make_shared<std::ifstream>(file, std::ios::binary);
  if (!*in) throw unreadable();
  return {.read = [in, unreadable](std::span<char> into) {
    if (in->read(into.data(), std::ssize(into)).bad()) throw unreadable();
    return static_cast<std::size_t>(in->gcount());
  }};
}

Deployer::Deployer(Settings settings, BundleStore& store, AppHost& host)
    : store_{store},
      host_{host},
      libraries_{[&store] { return store.scratch_path("library"); }},
      unloads_pending_{std::make_shared<std::atomic<std::uint64_t>>()},
      settings_{std::move(settings)} {
  for (const auto& [name, bundles, is_stopped] : store.list()) {
    apps_[name] = {
        .stored = bundles, .last_number = bundles.back().number, .is_stopped = is_stopped, .busy = !is_stopped};
    host_.reserve(name);
    if (is_stopped) continue;
    host_.hold(name);
    to_restore_.push_back(name);
  }
}

Deployer::~Deployer() {
  shut_down();
  Lock lock{mutex_};
  version_stopped_.wait(lock, [&] { return reviving_ == 0 && retiring_ == 0; });
}

// --- Starting --------------------------------------------------------------------------------------------------------

void Deployer::start_stored_apps() {
  start_in_parallel(to_restore_, [this](const std::string& name) { restore(name); });
  const Lock lock{mutex_};
  restored_ = true;
}

void Deployer::restore(const std::string& name) {
  const Change change{*this, name, Change::Of::app_claimed};
  start_again(change);
  host_.resume(name);
}

// For an app that should be running and is not. A failure is no caller's to answer for, so the app shows it.
void Deployer::start_again(const Change& change) {
  App& app = change.app();
  try {
    take_over(change, unpack(change.name(), app.stored.back()), [&] { return app.stored; });
  } catch (const std::exception& error) {
    spdlog::error("{} version {} is stored but does not start: {:?}", change.name(), app.stored.back().number,
                  error.what());
    const Lock lock{mutex_};
    app.failure = error.what();
  }
}

Deployer::Deployed Deployer::deploy(const std::string& name, const Upload& upload) {
  const auto count = [&](std::uint64_t& total) {
    const Lock lock{mutex_};
    ++total;
  };
  try {
    Deployed deployed = naming_disk_faults([&] { return replace(name, upload); });
    count(totals_.succeeded);
    return deployed;
  } catch (...) {
    count(totals_.failed);
    throw;
  }
}

Deployer::Deployed Deployer::replace(const std::string& name, const Upload& upload) {
  check_name(name, "app name");
  if (!upload.tag.empty()) check_name(upload.tag, "tag");
  const Change change{*this, name, Change::Of::any_app};
  const bool is_new = change.app().stored.empty();
  if (!is_new && !upload.may_replace) throw DeployError{DeployError::Kind::exists, "it exists already"};

  const ScratchPath file{store_.scratch_path("upload")};
  receive(upload, file.path());
  const StoredBundle bundle = StoredBundle::at(file.path(), change.app().last_number + 1);
  // The disk works while the version starts.
  std::future<void> synced = std::async([&] { OpenFile{file.path(), O_RDONLY}.sync(); });
  put_in_service(change, bundle, [&] {
    synced.get();
    if (!upload.tag.empty()) store_.tag(name, upload.tag, bundle.file);
    return store_.commit(name, bundle.number, bundle.file, bundle_limits().history);
  });
  return {is_new, app(name)};
}

Deployer::Upload Deployer::tagged(const std::string& name, const std::string& tag) const {
  check_name(name, "app name");
  check_name(tag, "tag");
  const fs::path file = store_.tagged(name, tag);
  if (!fs::exists(file)) throw DeployError{DeployError::Kind::not_found, "no bundle of it has the tag " + tag};
  return Upload::of_file(file);
}

void Deployer::receive(const Upload& upload, const fs::path& file) const {
  const auto check_size = [limit = bundle_limits().max_size](std::uint64_t size) {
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

AppStatus Deployer::roll_back(const std::string& name, std::optional<std::uint64_t> to) {
  const Change change{*this, name, Change::Of::known_app};
  const std::span history = std::span{change.app().stored}.first(change.app().stored.size() - 1);
  const auto found =
      std::ranges::find(history, to.value_or(history.empty() ? 0 : history.back().number), &StoredBundle::number);
  if (found == history.end()) {
    throw DeployError{DeployError::Kind::conflict,
                      to ? fmt::format("version {} is not in its history", *to) : "it has no earlier version",
                      "Deploy the bundle again. bundles.history sets how many are kept."};
  }
  put_in_service(change, *found, [&] { return store_.revert(name, found->number); });
  return app(name);
}

AppStatus Deployer::reload(const std::string& name) {
  const Change change{*this, name, Change::Of::known_app};
  if (app(name).serving() == nullptr) throw not_running();
  const std::vector<StoredBundle>& stored = change.app().stored;
  put_in_service(change, stored.back(), [&] { return stored; });
  return app(name);
}

AppStatus Deployer::start(const std::string& name) {
  const Change change{*this, name, Change::Of::known_app};
  const std::vector<StoredBundle>& stored = change.app().stored;
  if (app(name).serving() == nullptr) put_in_service(change, stored.back(), [&] { return stored; });
  return app(name);
}

// Unpacking comes first: a broken bundle must not stop the running version, even under the restart strategy.
void Deployer::put_in_service(const Change& change, const StoredBundle& bundle, const Record& record) {
  const VersionPtr version = naming_disk_faults([&] { return unpack(change.name(), bundle); });
  const bool restarts = version->spec.settings.redeploy.strategy == RedeployStrategy::restart;
  Lock lock{mutex_};
  const VersionPtr outgoing = restarts ? change.app().serving : nullptr;
  const std::shared_ptr<const void> warm_libraries = outgoing ? outgoing->hosted->keep_libraries() : nullptr;
  lock.unlock();
  if (!outgoing) return take_over(change, version, record);

  host_.hold(change.name());
  stop_all_versions(change.app());
  try {
    take_over(change, version, record);
  } catch (...) {
    start_again(change);
    host_.resume(change.name());
    throw;
  }
  host_.resume(change.name());
}

// The order is the promise: nothing is stored that does not start, and nothing serves that is not stored.
void Deployer::take_over(const Change& change, const VersionPtr& version, const Record& record) {
  App& app = change.app();
  start_version(app, version);
  std::vector<StoredBundle> stored;
  try {
    refuse_if_collapsed(*version);
    stored = naming_disk_faults([&] {
      if (app.is_stopped) store_.set_stopped(change.name(), false);
      return record();
    });
  } catch (...) {
    stop_version(version);
    throw;
  }
  const Lock lock{mutex_};
  app.stored = std::move(stored);
  switch_to(lock, app, version);
}

Deployer::VersionPtr Deployer::unpack(const std::string& name, const StoredBundle& bundle) {
  const auto version = std::make_shared<Version>();
  const fs::path& files = version->files.emplace(store_.scratch_path(name)).path();
  Lock lock{mutex_};
  version->spec = {.name = name,
                   .number = bundle.number,
                   .context_path = context_path_of(name),
                   .folder = files / "app",
                   .temp_folder = files / "temp",
                   .state_folder = store_.folder_of(name),
                   .log_file = store_.log_of(name),
                   .settings = settings_.app(name)};
  lock.unlock();
  version->spec.on_collapse = [this, weak = std::weak_ptr{version}](const std::string& reason, bool restart) {
    const VersionPtr collapsed = weak.lock();
    if (collapsed && collapsed->state <= VersionState::serving) note_collapse(collapsed, reason, restart);
  };
  version->spec.scratch_path = [&store = store_] { return store.scratch_path("shared"); };
  version->bundle_size = bundle.size;
  version->deployed_at = bundle.deployed_at;
  fs::create_directories(version->spec.temp_folder);
  version->libraries = unpack_bundle(bundle.file, version->spec.folder, bundle_limits(), libraries_);
  return version;
}

void Deployer::start_version(App& app, const VersionPtr& version) {
  {
    const Lock lock{mutex_};
    if (shutting_down_) throw shutdown_error();
    std::erase_if(app.versions, [](const VersionPtr& old) { return old->state == VersionState::unloaded; });
    version->spec.tenant = host_.create_tenant(version->spec.name);
    app.versions.push_back(version);
    app.last_number = std::max(app.last_number, version->spec.number);
  }
  try {
    version->hosted = host_.start(version->spec);
  } catch (...) {
    unload(version);
    refuse_if_collapsed(*version);  // which says more than the error that it caused
    throw;
  }
}

void Deployer::switch_to(const Lock& held, App& app, const VersionPtr& version) {
  const AppVersion& spec = version->spec;
  host_.reserve(spec.name);
  version->hosted->publish();
  version->move_to(VersionState::serving);
  const AppLimits& limits = settings_.app(spec.name).limits;
  if (limits != spec.settings.limits) version->hosted->apply_limits(limits);  // they changed while it started
  spdlog::info("{} version {} is serving at {}/", spec.name, spec.number, spec.context_path);
  app.failure.clear();
  app.is_stopped = false;
  app.restart_due.reset();
  retire_in_background(held, std::exchange(app.serving, version));
  if (shutting_down_) retire_in_background(held, std::exchange(app.serving, nullptr));
  if (app.serving && version->collapse) take_out_of_service(held, app);
}

void Deployer::reconfigure(Settings settings) {
  const Lock lock{mutex_};
  const Settings before = std::exchange(settings_, std::move(settings));
  for (const auto& [name, app] : apps_) {
    const AppLimits& limits = settings_.app(name).limits;
    if (app.serving && limits != before.app(name).limits) app.serving->hosted->apply_limits(limits);
  }
}

// --- Stopping --------------------------------------------------------------------------------------------------------

AppStatus Deployer::stop(const std::string& name) {
  const Change change{*this, name, Change::Of::known_app};
  naming_disk_faults([&] { store_.set_stopped(name, true); });
  {
    const Lock lock{mutex_};
    change.app().is_stopped = true;
    change.app().failure.clear();
    change.app().restart_due.reset();
  }
  stop_all_versions(change.app());
  spdlog::info("{} is stopped", name);
  return app(name);
}

void Deployer::undeploy(const std::string& name) {
  const Change change{*this, name, Change::Of::known_app};
  naming_disk_faults([&] { store_.remove(name); });
  {
    const Lock lock{mutex_};
    change.app().stored.clear();
    change.app().restart_due.reset();
  }
  host_.release(name);
  stop_all_versions(change.app());
  spdlog::info("{} is undeployed", name);
}

void Deployer::stop_all_versions(App& app) {
  Lock lock{mutex_};
  retire_in_background(lock, std::exchange(app.serving, nullptr));
  version_stopped_.wait(lock, [&] {
    return std::ranges::none_of(app.versions, [](const VersionPtr& version) { return is_live(version->state); });
  });
}

void Deployer::shut_down() {
  Lock lock{mutex_};
  shutting_down_ = true;
  version_stopped_.notify_all();
  for (auto& [name, app] : apps_) retire_in_background(lock, std::exchange(app.serving, nullptr));
  version_stopped_.wait(lock, [&] { return retiring_ == 0; });
}

void Deployer::retire_in_background(const Lock& /*held*/, VersionPtr version) {
  if (!version) return;
  version->move_to(VersionState::draining);
  Duration drain_time = version->spec.settings.redeploy.drain_time;
  if (version->collapse) drain_time = std::min(drain_time, drain_time_after_collapse);
  std::thread{[this, drain_time, version = std::move(version)] {
    retire(version, drain_time);
    const Lock lock{mutex_};
    --retiring_;
    version_stopped_.notify_all();
  }}.detach();
  ++retiring_;
}

void Deployer::retire(const VersionPtr& version, Duration drain_time) {
  const AppVersion& spec = version->spec;
  if (!version->hosted->drain(std::chrono::steady_clock::now() + drain_time)) {
    spdlog::warn("{} version {} still has requests after its drain_time of {}; they are cut off", spec.name,
                 spec.number, to_string(drain_time));
  }
  stop_version(version);
}

void Deployer::stop_version(const VersionPtr& version) {
  const std::lock_guard uninspected{version->inspection};
  version->move_to(VersionState::stopping);
  std::exchange(version->hosted, nullptr)->stop();
  unload(version);
}

void Deployer::unload(const VersionPtr& version) {
  version->files.reset();
  version->libraries.clear();
  ++*unloads_pending_;
  version->move_to(VersionState::unloading);
  host_.retire_tenant(version->spec.tenant, [version, pending = unloads_pending_] {
    spdlog::info("{} version {} is unloaded", version->spec.name, version->spec.number);
    version->move_to(VersionState::unloaded);
    --*pending;
  });
}

}  // namespace insula
