#pragma once

#include "deploy/app_host.h"
#include "server/hosting/java_vm.h"
#include "server/hosting/router.h"
#include "server/http/event_loop.h"
#include "server/metrics/request_metrics.h"
#include "server/servlet_engine.h"

namespace insula {

// Runs each version as a tenant of the VM, on the servlet engine, behind the router.
class JavaAppHost final : public AppHost {
 public:
  JavaAppHost(const JavaVm& vm, ServletEngine& engine, Router& router, EventLoop& loop, RequestMetricsByApp& metrics)
      : vm_{vm}, engine_{engine}, router_{router}, loop_{loop}, metrics_{metrics} {}

  void reserve(const std::string& name) override { router_.set_reserved(name, true); }
  void release(const std::string& name) override { router_.set_reserved(name, false); }
  void hold(const std::string& name) override { router_.set_held(name, true); }
  void resume(const std::string& name) override { router_.set_held(name, false); }
  vm::TenantId create_tenant(const std::string& name) override;
  std::unique_ptr<HostedApp> start(const AppVersion& version) override;
  void retire_tenant(vm::TenantId tenant, std::function<void()> on_unloaded) override;

 private:
  const JavaVm& vm_;
  ServletEngine& engine_;
  Router& router_;
  EventLoop& loop_;
  RequestMetricsByApp& metrics_;
};

}  // namespace insula
