#pragma once

#include <prometheus/histogram.h>

#include <memory>
#include <string>

#include "deploy/deployer.h"
#include "server/hosting/java_vm.h"
#include "server/metrics/request_metrics.h"
#include "server/metrics/scrape.h"

namespace insula {

class HttpServer;

// What /metrics shows. Series are read from their sources at each scrape, so an app's go when it does.
class MetricsPage {
 public:
  MetricsPage(const JavaVm& vm, const Deployer& deployer, const RequestMetricsByApp& requests,
              const HttpServer& server);

  // Runs no Java and never waits for a collection.
  std::string text() const;

 private:
  void add_app(Scrape& scrape, const AppStatus& app) const;

  const JavaVm& vm_;
  const Deployer& deployer_;
  const RequestMetricsByApp& requests_;
  const HttpServer& server_;
  const std::shared_ptr<prometheus::Histogram> pauses_;
};

}  // namespace insula
