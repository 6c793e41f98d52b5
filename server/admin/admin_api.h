#pragma once

#include <memory>
#include <span>
#include <string>

#include "deploy/deployer.h"
#include "server/hosting/java_vm.h"
#include "server/http/dispatcher.h"
#include "server/http/http_exchange.h"
#include "server/metrics/metrics_page.h"
#include "server/worker_pool.h"

namespace insula {

// The routes of docs/admin-api.md. Questions are answered on the I/O thread, whatever the VM and the workers are doing;
// changes, which block, run on workers. Must be owned by a shared_ptr.
class AdminApi final : public Dispatcher, public ExchangeHandler, public std::enable_shared_from_this<AdminApi> {
 public:
  AdminApi(const Settings& settings, std::string token, Deployer& deployer, const JavaVm& vm,
           const MetricsPage& metrics);

  void dispatch(const std::shared_ptr<HttpExchange>& exchange) override;
  Reply error_reply(unsigned status, std::string_view cause) const override;

 private:
  struct Route;
  static std::span<const Route> routes();
  static const Route* find_route(const Exchange& exchange);
  static Reply no_route(const Exchange& exchange);
  bool may_call(const Route* route, const Exchange& exchange) const;

  bool admit(Task task) override { return workers_.try_submit(std::move(task)); }
  bool readmit(Task task) override { return workers_.submit(std::move(task)); }
  void service(Exchange& exchange) override;
  void resume(Exchange& /*exchange*/, ExchangeEvent /*event*/) override {}  // nothing here suspends

  Reply health(Exchange& exchange);
  Reply readiness(Exchange& exchange);
  Reply metrics(Exchange& exchange);
  Reply list_apps(Exchange& exchange);
  Reply show_app(Exchange& exchange);
  Reply deploy(Exchange& exchange);
  Reply undeploy(Exchange& exchange);
  Reply collect(Exchange& exchange);

  const Settings& settings_;
  const std::string token_;
  Deployer& deployer_;
  const JavaVm& vm_;
  const MetricsPage& metrics_;
  WorkerPool workers_;
};

}  // namespace insula
