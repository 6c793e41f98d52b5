#include "deploy/deployer.h"

#include <future>
#include <thread>

#include "bundles.h"

namespace insula {
namespace {

// Writes down what it is asked to do. A version whose bundle has the file "fails" does not start.
class RecordingHost final : public AppHost {
 public:
  void reserve(const std::string& /*name*/) override {}
  void release(const std::string& name) override { note("release " + name); }
  void hold(const std::string& /*name*/) override { note("hold"); }
  void resume(const std::string& /*name*/) override { note("resume"); }
  vm::TenantId create_tenant(const std::string& /*name*/) override { return vm::TenantId{++tenants_}; }

  std::unique_ptr<HostedApp> start(const AppVersion& version) override {
    const std::string label = contents_of(version.folder / "label");
    note("start " + label);
    collapse = version.on_collapse;
    while_starting();
    if (refuses_all || std::filesystem::exists(version.folder / "fails")) {
      throw DeployError{DeployError::Kind::failed_to_start, "a listener threw"};
    }
    return std::make_unique<App>(*this, label);
  }

  void retire_tenant(vm::TenantId /*tenant*/, std::function<void()> on_unloaded) override {
    const std::lock_guard lock{mutex_};
    unloads_.push_back(std::move(on_unloaded));
  }

  void collect() {
    const std::lock_guard lock{mutex_};
    for (const auto& on_unloaded : std::exchange(unloads_, {})) on_unloaded();
  }

  std::vector<std::string> take_calls() {
    const std::lock_guard lock{mutex_};
    return std::exchange(calls_, {});
  }

  std::function<void()> while_starting = [] {};
  std::function<void()> while_draining = [] {};
  decltype(AppVersion::on_collapse) collapse;  // of the version that started last
  bool refuses_all = false;

 private:
  struct App final : HostedApp {
    App(RecordingHost& host, std::string label) : host{host}, label{std::move(label)} {}
    void publish() override { host.note("publish " + label); }
    bool drain(std::chrono::steady_clock::time_point /*deadline*/) override {
      host.while_draining();
      host.note("drain " + label);
      return true;
    }
    void stop() override { host.note("stop " + label); }
    void apply_limits(const AppLimits& limits) override { host.note("threads " + std::to_string(*limits.threads)); }
    RecordingHost& host;
    std::string label;
  };

  void note(std::string call) {
    const std::lock_guard lock{mutex_};
    calls_.push_back(std::move(call));
  }

  std::mutex mutex_;
  std::vector<std::string> calls_;
  std::vector<std::function<void()>> unloads_;
  std::uint32_t tenants_ = 0;
};

class Deploying : public testing::Test {
 protected:
  using enum DeployError::Kind;

  Deploying() { restart(); }

  void restart() {
    deployer_.reset();
    host_.take_calls();
    deployer_.emplace(settings_, store_, host_);
    deployer_->start_stored_apps();
  }

  Deployer::Deployed upload(const std::string& name, const std::string& bytes) {
    std::istringstream in{bytes};
    return deployer_->deploy(name, {std::nullopt, [&](std::span<char> into) { return in.readsome(into.data(), 100); }});
  }

  Deployer::Deployed deploy(const std::string& label) { return upload("shop", zip_of({{"label", label}})); }

  void await(AppStatus::State state) {
    while (deployer_->app("shop").state != state) std::this_thread::sleep_for(Duration{5});
  }

  void expect_calls(const std::vector<std::string>& calls) { EXPECT_EQ(host_.take_calls(), calls); }

  const ScratchPath folder_ = temporary_folder();
  Settings settings_;
  BundleStore store_{folder_.path()};
  RecordingHost host_;
  std::optional<Deployer> deployer_;
};

TEST_F(Deploying, TheNewVersionServesWhileTheOldOneDrains) {
  std::promise<void> requests_done;
  host_.while_draining = [done = requests_done.get_future().share()] { done.wait(); };
  EXPECT_TRUE(deploy("one").is_new);
  const auto [is_new, app] = deploy("two");
  EXPECT_FALSE(is_new);
  EXPECT_EQ(app.serving()->number, 2);
  EXPECT_EQ(app.versions.front().state, VersionState::draining);
  expect_calls({"start one", "publish one", "start two", "publish two"});

  requests_done.set_value();
  deployer_->undeploy("shop");
  EXPECT_THAT(host_.take_calls(),
              testing::UnorderedElementsAre("release shop", "drain one", "stop one", "drain two", "stop two"));
}

TEST_F(Deploying, UndeployLeavesNothingButAPendingUnload) {
  deploy("one");
  deployer_->undeploy("shop");
  EXPECT_TRUE(deployer_->apps().empty());
  EXPECT_TRUE(store_.list().empty());
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path() / "work"));
  EXPECT_EQ(deployer_->totals().unloads_pending, 1);
  host_.collect();
  EXPECT_EQ(deployer_->totals().unloads_pending, 0);
  EXPECT_THAT([&] { deployer_->undeploy("shop"); }, is_refused(not_found, "no such app"));
}

TEST_F(Deploying, ARefusedVersionChangesNothing) {
  deploy("one");
  settings_.bundles.max_size = kib(1);
  deployer_->reconfigure(settings_);
  EXPECT_THAT([&] { upload("shop", zip_of({{"label", "bad"}, {"fails", ""}})); }, is_refused(failed_to_start, "threw"));
  EXPECT_THAT([&] { upload("shop", "no zip"); }, is_refused(bad_bundle, "not a zip"));
  EXPECT_THAT([&] { upload("shop", std::string(1025, 'x')); }, is_refused(too_large, "over 1 KiB"));
  EXPECT_THAT([&] { upload("other", "no zip"); }, is_refused(bad_bundle, "not a zip"));
  EXPECT_THAT([&] { upload("..", "no zip"); }, is_refused(bad_name, "not a valid app name"));
  expect_calls({"start one", "publish one", "start bad"});
  EXPECT_EQ(deployer_->apps().size(), 1);
  EXPECT_EQ(deployer_->totals().failed, 5);

  restart();
  expect_calls({"hold", "start one", "publish one", "resume"});
}

TEST_F(Deploying, AVersionThatCannotBeStoredNeverServes) {
  std::ofstream{folder_.path() / "apps/shop"} << "in the way";
  EXPECT_THAT([&] { deploy("one"); }, is_refused(storage, "apps/shop"));
  expect_calls({"start one", "stop one"});
  EXPECT_TRUE(deployer_->apps().empty());
}

TEST_F(Deploying, OneChangeToAnAppAtATime) {
  host_.while_starting = [&] {
    EXPECT_EQ(deployer_->app("shop").state, AppStatus::State::starting);
    EXPECT_THAT([&] { deploy("rival"); }, is_refused(busy, "under way"));
    EXPECT_THAT([&] { deployer_->undeploy("shop"); }, is_refused(busy, "under way"));
  };
  EXPECT_EQ(deploy("one").app.state, AppStatus::State::running);
}

TEST_F(Deploying, AStoredAppThatNoLongerStartsIsKeptAndCanBeReplaced) {
  deploy("one");
  host_.refuses_all = true;
  restart();
  EXPECT_TRUE(deployer_->is_ready());
  EXPECT_EQ(deployer_->app("shop").state, AppStatus::State::failed);
  EXPECT_EQ(deployer_->app("shop").failure, "a listener threw");
  EXPECT_EQ(store_.list().size(), 1);

  host_.refuses_all = false;
  const AppStatus app = deploy("two").app;
  EXPECT_EQ(app.serving()->number, 2);
  EXPECT_EQ(app.failure, "");
}

TEST_F(Deploying, RollbackStepsBackThroughABoundedHistory) {
  for (const char* label : {"one", "two", "three", "four", "five"}) deploy(label);
  EXPECT_THAT([&] { deployer_->roll_back("shop", 1); }, is_refused(conflict, "version 1 is not in its history"));
  EXPECT_EQ(deployer_->roll_back("shop", std::nullopt).serving()->number, 4);
  EXPECT_EQ(deployer_->roll_back("shop", 2).serving()->number, 2);
  EXPECT_THAT([&] { deployer_->roll_back("shop", std::nullopt); }, is_refused(conflict, "no earlier version"));
  restart();
  expect_calls({"hold", "start two", "publish two", "resume"});
}

TEST_F(Deploying, ARollbackThatDoesNotStartChangesNothing) {
  deploy("one");
  deploy("two");
  host_.refuses_all = true;
  EXPECT_THAT([&] { deployer_->roll_back("shop", std::nullopt); }, is_refused(failed_to_start, "threw"));
  EXPECT_EQ(deployer_->app("shop").serving()->number, 2);
  EXPECT_EQ(store_.list().front().bundles.size(), 2);
}

TEST_F(Deploying, AStoppedAppStaysStoppedUntilItIsStartedOrReplaced) {
  deploy("one");
  EXPECT_EQ(deployer_->stop("shop").state, AppStatus::State::stopped);
  restart();
  expect_calls({});
  EXPECT_THAT([&] { deployer_->reload("shop"); }, is_refused(conflict, "not running"));
  for (int twice = 0; twice < 2; ++twice) EXPECT_EQ(deployer_->start("shop").state, AppStatus::State::running);
  expect_calls({"start one", "publish one"});

  deployer_->stop("shop");
  deploy("two");
  restart();
  expect_calls({"hold", "start two", "publish two", "resume"});
}

TEST_F(Deploying, UnderTheRestartStrategyVersionsNeverOverlap) {
  settings_.app_defaults.redeploy.strategy = RedeployStrategy::restart;
  restart();
  deploy("one");
  deploy("two");
  expect_calls({"start one", "publish one", "hold", "drain one", "stop one", "start two", "publish two", "resume"});
  EXPECT_THAT([&] { upload("shop", "no zip"); }, is_refused(bad_bundle, "not a zip"));
  expect_calls({});
  EXPECT_THAT([&] { upload("shop", zip_of({{"label", "bad"}, {"fails", ""}})); }, is_refused(failed_to_start, "threw"));
  expect_calls({"hold", "drain two", "stop two", "start bad", "start two", "publish two", "resume"});
}

TEST_F(Deploying, NewLimitsReachTheRunningAndTheStartingVersion) {
  const auto limit_threads = [&](unsigned count) {
    settings_.app_defaults.limits.threads = count;
    deployer_->reconfigure(settings_);
  };
  host_.while_starting = [&] { limit_threads(5); };
  deploy("one");
  limit_threads(7);
  expect_calls({"start one", "publish one", "threads 5", "threads 7"});
}

TEST_F(Deploying, AnAppThatExitsStaysDownWithItsReason) {
  deploy("one");
  host_.collapse("it called System.exit(3)", false);
  host_.collapse("an echo", true);
  await(AppStatus::State::failed);
  EXPECT_EQ(deployer_->app("shop").failure, "it called System.exit(3)");
  expect_calls({"start one", "publish one", "drain one", "stop one"});
  EXPECT_EQ(deployer_->start("shop").failure, "");
}

TEST_F(Deploying, AnAppThatThrashesIsRestarted) {
  deploy("one");
  host_.collapse("it keeps running out of heap", true);
  await(AppStatus::State::running);
  EXPECT_EQ(deployer_->app("shop").restarts, 1);
  expect_calls({"start one", "publish one", "drain one", "stop one", "start one", "publish one"});
}

TEST_F(Deploying, AVersionThatCollapsesAsItStartsIsRefused) {
  deploy("one");
  host_.while_starting = [&] { host_.collapse("it called System.exit(1)", false); };
  EXPECT_THAT([&] { deploy("two"); }, is_refused(failed_to_start, "System.exit(1)"));
  expect_calls({"start one", "publish one", "start two", "stop two"});
}

TEST_F(Deploying, ShutdownStopsTheAppsAndKeepsThemStored) {
  deploy("one");
  deployer_->shut_down();
  expect_calls({"start one", "publish one", "drain one", "stop one"});
  EXPECT_FALSE(deployer_->is_ready());
  EXPECT_THAT([&] { deploy("two"); }, is_refused(shutting_down, "shutting down"));
  EXPECT_EQ(store_.list().size(), 1);
}

}  // namespace
}  // namespace insula
