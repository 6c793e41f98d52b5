// Questions to the deployer, which never wait for a change.
#include <algorithm>

#include "deploy/deployer_parts.h"

namespace insula {

const VersionStatus* AppStatus::serving() const {
  const auto found = std::ranges::find(versions, VersionState::serving, &VersionStatus::state);
  return found == versions.end() ? nullptr : &*found;
}

AppStatus Deployer::status_of(const std::string& name, const App& app) const {
  const AppSettings& settings = settings_.app(name);
  AppStatus status{.name = name, .failure = app.failure, .limits = settings.limits, .workers = settings.workers};
  status.restarts = app.restarts;
  if (!app.stored.empty()) {
    status.history.assign(app.stored.begin(), app.stored.end() - 1);
    status.stored_version = app.stored.back().number;
  }
  bool is_coming = false;
  bool is_leaving = false;
  for (const VersionPtr& version : app.versions) {
    const VersionState state = version->state;
    if (state == VersionState::unloaded) continue;
    is_coming |= state == VersionState::starting;
    is_leaving |= state == VersionState::draining || state == VersionState::stopping;
    status.versions.push_back(
        {version->spec.number, state, version->spec.tenant, version->bundle_size, version->deployed_at});
  }
  using enum AppStatus::State;
  status.state = app.serving                        ? running
                 : is_coming                        ? starting
                 : is_leaving                       ? stopping
                 : app.restart_due                  ? restarting
                 : !app.failure.empty()             ? failed
                 : app.is_stopped || shutting_down_ ? stopped
                                                    : starting;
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

void Deployer::inspect(const std::string& name, const std::function<void(HostedApp&, const AppVersion&)>& look) const {
  Lock lock{mutex_};
  const auto found = apps_.find(name);
  if (found == apps_.end()) throw no_such_app();
  const VersionPtr version = found->second.serving;
  if (!version) throw not_running();
  const std::shared_lock inspected{version->inspection};  // free, as only a version that no longer serves is stopped
  lock.unlock();
  look(*version->hosted, version->spec);
}

BundleLimits Deployer::bundle_limits() const {
  const Lock lock{mutex_};
  return settings_.bundles;
}

DeployTotals Deployer::totals() const {
  const Lock lock{mutex_};
  return {totals_.succeeded, totals_.failed, *unloads_pending_};
}

bool Deployer::is_ready() const {
  const Lock lock{mutex_};
  return restored_ && !shutting_down_;
}

bool Deployer::is_shutting_down() const {
  const Lock lock{mutex_};
  return shutting_down_;
}

}  // namespace insula
