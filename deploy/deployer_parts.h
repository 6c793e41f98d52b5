// What the deployer's source files share.
#pragma once

#include <cassert>
#include <shared_mutex>

#include "deploy/deploy_error.h"
#include "deploy/deployer.h"

namespace insula {

inline DeployError not_running() { return {DeployError::Kind::conflict, "it is not running", "Start it first."}; }

inline DeployError no_such_app() {
  return {DeployError::Kind::not_found, "there is no such app", "GET /apps lists them."};
}

inline DeployError shutdown_error() {
  return {DeployError::Kind::shutting_down, "the daemon is shutting down", "Try again when it is back."};
}

struct Deployer::Version {
  struct Collapse {
    std::string reason;
    bool restart = false;
  };

  void move_to(VersionState next) {
    [[maybe_unused]] const VersionState previous = state.exchange(next);
    assert(can_move(previous, next));
  }

  AppVersion spec;
  std::uint64_t bundle_size = 0;
  std::chrono::system_clock::time_point deployed_at;
  std::atomic<VersionState> state = VersionState::starting;
  std::chrono::steady_clock::time_point began = std::chrono::steady_clock::now();
  std::optional<Collapse> collapse;  // under the deployer's mutex
  // These three belong to the thread that is moving the version on.
  std::optional<ScratchPath> files;
  std::vector<UnpackedLibraries::Claim> libraries;
  std::unique_ptr<HostedApp> hosted;
  std::shared_mutex inspection;  // shared by inspect(), and taken to stop the version
};

// The right to change one app. An app that is left with nothing stored goes with it.
class Deployer::Change {
 public:
  enum class Of { any_app, known_app, app_claimed };  // the last is marked busy already

  Change(Deployer& deployer, const std::string& name, Of of) : deployer_{deployer} {
    const Lock lock{deployer.mutex_};
    if (of != Of::app_claimed) check(name, of);
    entry_ = deployer.apps_.try_emplace(name).first;
    app().busy = true;
  }

  ~Change() {
    const Lock lock{deployer_.mutex_};
    app().busy = false;
    if (app().stored.empty()) deployer_.apps_.erase(entry_);
  }

  Change(const Change&) = delete;
  Change& operator=(const Change&) = delete;

  const std::string& name() const { return entry_->first; }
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

}  // namespace insula
