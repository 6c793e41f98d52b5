#include "server/metrics/metrics_page.h"

#include "server/http/http_server.h"
#include "server/metrics/process_metrics.h"
#include "server/metrics/vm_metrics.h"

namespace insula {
namespace {

void add_app_usage(Scrape& scrape, const vm::TenantUsage& usage, const Scrape::Labels& labels) {
  scrape.gauge("insula_app_heap_bytes", "The app's heap, garbage included.", usage.heap_bytes, labels);
  scrape.gauge("insula_app_live_bytes", "The app's heap that the last marking found alive.", usage.live_bytes, labels);
  scrape.gauge("insula_app_metaspace_bytes", "Memory for the app's classes.", usage.metaspace_bytes, labels);
  scrape.gauge("insula_app_direct_memory_bytes", "The app's direct buffers.", usage.direct_memory_bytes, labels);
  scrape.gauge("insula_app_classes", "The app's loaded classes.", usage.classes, labels);
  scrape.gauge("insula_app_threads", "The app's threads, workers included.", usage.threads, labels);
  scrape.gauge("insula_app_open_files", "The app's open files and sockets.", usage.open_files, labels);
  scrape.counter("insula_app_allocated_bytes_total", "Heap that the app has allocated.", usage.allocated_bytes, labels);
  scrape.counter("insula_app_cpu_seconds_total", "CPU time of the app's threads.",
                 std::chrono::duration<double>{usage.cpu_time}.count(), labels);
  for (std::size_t i = 0; i < vm::limit_names.size(); ++i) {
    scrape.counter("insula_app_limit_hits_total", "Times that the app ran into a limit.", usage.limit_hits[i],
                   {labels.front(), {"limit", std::string{vm::limit_names[i]}}});
  }
}

void add_app_limits(Scrape& scrape, const AppLimits& limits, const Scrape::Labels& labels) {
  const auto add = [&](const std::string& name, double value) {
    scrape.gauge("insula_app_" + name, "A limit that is configured for the app.", value, labels);
  };
  if (limits.heap) add("heap_limit_bytes", limits.heap->count);
  if (limits.metaspace) add("metaspace_limit_bytes", limits.metaspace->count);
  if (limits.direct_memory) add("direct_memory_limit_bytes", limits.direct_memory->count);
  if (limits.threads) add("threads_limit", *limits.threads);
  if (limits.open_files) add("open_files_limit", *limits.open_files);
  if (limits.cpu) add("cpu_limit_cores", *limits.cpu);
}

}  // namespace

MetricsPage::MetricsPage(const JavaVm& vm, const Deployer& deployer, const RequestMetricsByApp& requests,
                         const HttpServer& server)
    : vm_{vm},
      deployer_{deployer},
      requests_{requests},
      server_{server},
      pauses_{std::make_shared<prometheus::Histogram>(prometheus::Histogram::BucketBoundaries{
          0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5})} {
  vm::on_pause([pauses = pauses_](std::chrono::duration<double> length) { pauses->Observe(length.count()); });
}

std::string MetricsPage::text() const {
  Scrape scrape;
  const JavaVm::Identity& identity = vm_.identity();
  scrape.gauge("jvm_runtime_info", "The VM and its class library.", 1,
               {{"runtime", identity.runtime}, {"vendor", identity.vendor}, {"version", identity.version}});
  add_vm_metrics(scrape, vm::statistics());
  add_process_metrics(scrape);
  scrape.histogram("insula_gc_pause_seconds", "Pauses of all Java threads for collection.", pauses_->Collect());

  const DeployTotals totals = deployer_.totals();
  for (const auto& [result, count] : {std::pair{"success", totals.succeeded}, std::pair{"failure", totals.failed}}) {
    scrape.counter("insula_deployments_total", "Uploads of a bundle, by result.", count, {{"result", result}});
  }
  scrape.gauge("insula_unloads_pending", "Stopped versions whose classes are still loaded.", totals.unloads_pending);
  scrape.gauge("insula_leaked_versions", "Stopped versions that /leaks reports.", vm::leaks().size());
  scrape.gauge("insula_http_connections", "Open connections on the apps' port.", server_.open_connections());
  for (const AppStatus& app : deployer_.apps()) add_app(scrape, app);
  return scrape.text();
}

void MetricsPage::add_app(Scrape& scrape, const AppStatus& app) const {
  const Scrape::Labels labels{{"app", app.name}};
  const VersionStatus* serving = app.serving();
  scrape.gauge("insula_app_up", "Whether a version of the app is serving.", serving == nullptr ? 0 : 1, labels);

  scrape.gauge("insula_app_failed", "Whether the app is down although nobody stopped it.", app.failure.empty() ? 0 : 1,
               labels);
  scrape.counter("insula_app_restarts_total", "Restarts after thrashing at a limit.", app.restarts, labels);
  add_app_limits(scrape, app.limits, labels);
  if (const auto usage = serving == nullptr ? std::nullopt : vm::tenant_usage(serving->tenant)) {
    add_app_usage(scrape, *usage, labels);
  }
  if (const auto requests = requests_.find(app.name)) {
    for (const auto& [status, count] : requests->counts_by_status()) {
      scrape.counter("insula_http_requests_total", "Requests answered, by status.", count,
                     {{"app", app.name}, {"code", std::to_string(status)}});
    }
    scrape.histogram("insula_http_request_duration_seconds", "Time from a request's head to its response.",
                     requests->durations(), labels);
  }
}

}  // namespace insula
