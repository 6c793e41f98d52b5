#include "server/metrics/request_metrics.h"

namespace insula {

RequestMetrics::RequestMetrics()
    : durations_{{0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30}} {}

void RequestMetrics::record(unsigned status, std::chrono::nanoseconds time) {
  durations_.Observe(std::chrono::duration<double>{time}.count());
  const std::lock_guard lock{mutex_};
  ++counts_[status];
}

std::map<unsigned, std::uint64_t> RequestMetrics::counts_by_status() const {
  const std::lock_guard lock{mutex_};
  return counts_;
}

std::shared_ptr<RequestMetrics> RequestMetricsByApp::share(const std::string& app) {
  const std::lock_guard lock{mutex_};
  if (apps_.size() > 2 * size_after_sweep_) {
    std::erase_if(apps_, [](const auto& entry) { return entry.second.expired(); });
    size_after_sweep_ = apps_.size();
  }
  std::shared_ptr<RequestMetrics> metrics = apps_[app].lock();
  if (!metrics) apps_[app] = metrics = std::make_shared<RequestMetrics>();
  return metrics;
}

std::shared_ptr<const RequestMetrics> RequestMetricsByApp::find(const std::string& app) const {
  const std::lock_guard lock{mutex_};
  const auto found = apps_.find(app);
  return found == apps_.end() ? nullptr : found->second.lock();
}

}  // namespace insula
