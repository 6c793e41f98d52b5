// Versions that cannot go on: they called System.exit, or keep thrashing at a limit.
#include <spdlog/spdlog.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "config/quantities.h"
#include "deploy/deployer_parts.h"

namespace insula {
namespace {

constexpr Duration first_back_off = std::chrono::seconds{1};
constexpr Duration longest_back_off = std::chrono::minutes{5};
constexpr Duration healthy_run = std::chrono::minutes{10};  // after which earlier collapses are forgotten
constexpr Duration wait_for_other_change{100};

}  // namespace

void Deployer::note_collapse(const VersionPtr& version, const std::string& reason, bool restart) {
  const Lock lock{mutex_};
  if (version->collapse) return;
  version->collapse = {reason, restart};
  const auto found = apps_.find(version->spec.name);
  if (found != apps_.end() && found->second.serving == version) take_out_of_service(lock, found->second);
}

void Deployer::refuse_if_collapsed(const Version& version) const {
  const Lock lock{mutex_};
  if (version.collapse) throw DeployError{DeployError::Kind::failed_to_start, version.collapse->reason};
}

void Deployer::take_out_of_service(const Lock& held, App& app) {
  const VersionPtr version = std::exchange(app.serving, nullptr);
  app.failure = version->collapse->reason;
  spdlog::error("{} version {} is being stopped: {:?}", version->spec.name, version->spec.number, app.failure);
  retire_in_background(held, version);
  if (std::chrono::steady_clock::now() - version->began > healthy_run) app.back_off = {};
  if (version->collapse->restart) schedule_restart(held, version->spec.name, app);
}

void Deployer::schedule_restart(const Lock& /*held*/, const std::string& name, App& app) {
  app.back_off = std::clamp(2 * app.back_off, first_back_off, longest_back_off);
  app.restart_due = std::chrono::steady_clock::now() + app.back_off;
  spdlog::warn("{} restarts in {}", name, to_string(app.back_off));
  std::thread{[this, name, due = *app.restart_due] {
    restart_when_due(name, due);
    const Lock lock{mutex_};
    --reviving_;
    version_stopped_.notify_all();
  }}.detach();
  ++reviving_;
}

// A deploy, start, stop or undeploy calls it off, by changing `restart_due`.
void Deployer::restart_when_due(const std::string& name, std::chrono::steady_clock::time_point due) {
  Lock lock{mutex_};
  const auto is_called_off = [&] { return shutting_down_ || !apps_.contains(name) || apps_[name].restart_due != due; };
  const auto is_live_version = [](const VersionPtr& version) { return is_live(version->state); };
  if (version_stopped_.wait_until(lock, due, is_called_off)) return;
  while (apps_[name].busy || std::ranges::any_of(apps_[name].versions, is_live_version)) {
    if (version_stopped_.wait_for(lock, wait_for_other_change, is_called_off)) return;
  }
  App& app = apps_[name];
  app.busy = true;
  ++app.restarts;
  lock.unlock();

  const Change change{*this, name, Change::Of::app_claimed};
  start_again(change);
  const Lock relocked{mutex_};
  if (!is_called_off()) schedule_restart(relocked, name, app);
}

}  // namespace insula
