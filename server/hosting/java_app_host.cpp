#include "server/hosting/java_app_host.h"

#include "server/hosting/running_version.h"

namespace insula {
namespace {

class RoutedVersion final : public HostedApp {
 public:
  RoutedVersion(Router& router, std::shared_ptr<RunningVersion> running)
      : router_{router}, running_{std::move(running)} {}

  void publish() override { router_.publish(running_->version().name, running_); }

  bool drain(Deadline deadline) override {
    router_.withdraw(running_->version().name, *running_);
    return running_->wait_until_idle(deadline);
  }

  void stop() override { running_->stop(); }

  LoaderChain loaders(const std::string& class_name) override { return running_->loaders(class_name); }
  SessionCensus sessions() override { return running_->sessions(); }
  std::size_t expire_sessions(Duration idle) override { return running_->expire_sessions(idle); }
  void apply_limits(const AppLimits& limits) override { running_->apply_limits(limits); }
  std::shared_ptr<const void> keep_libraries() override { return running_->keep_libraries(); }
  std::string thread_dump() override { return vm::tenant_thread_dump(running_->version().tenant); }

 private:
  Router& router_;
  const std::shared_ptr<RunningVersion> running_;
};

}  // namespace

vm::TenantId JavaAppHost::create_tenant(const std::string& name) { return vm::create_tenant(name); }

std::unique_ptr<HostedApp> JavaAppHost::start(const AppVersion& version) {
  auto running = std::make_shared<RunningVersion>(version, vm_, loop_, metrics_.share(version.name));
  running->start(engine_);
  return std::make_unique<RoutedVersion>(router_, std::move(running));
}

void JavaAppHost::retire_tenant(vm::TenantId tenant, std::function<void()> on_unloaded) {
  vm::retire_tenant(tenant, std::move(on_unloaded));
}

}  // namespace insula
