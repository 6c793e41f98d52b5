#pragma once

#include <memory>
#include <string>

#include "server/admin/call.h"
#include "server/http/http_exchange.h"
#include "server/worker_pool.h"

namespace insula {

// Guards the routes of routes.h, runs those that wait on workers, and logs every change. Must be owned by a shared_ptr.
class AdminApi final : public Dispatcher, public ExchangeHandler, public std::enable_shared_from_this<AdminApi> {
 public:
  AdminApi(const AdminSettings& settings, std::string token, Administered daemon);

  void dispatch(const std::shared_ptr<HttpExchange>& exchange) override;
  Reply error_reply(unsigned status, std::string_view cause) const override;

 private:
  Reply refuse_stranger(const Exchange& exchange);

  bool admit(Task task) override { return workers_.try_submit(std::move(task)); }
  bool readmit(Task task) override { return workers_.submit(std::move(task)); }
  void service(Exchange& exchange) override;
  void resume(Exchange& /*exchange*/, ExchangeEvent /*event*/) override {}  // nothing here suspends

  const bool has_public_metrics_;
  const std::string token_;
  const Administered daemon_;
  std::atomic<Deadline> next_stranger_warning_{};
  WorkerPool workers_;
};

}  // namespace insula
