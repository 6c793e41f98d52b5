#pragma once

#include <prometheus/histogram.h>

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace insula {

// The requests of one app, over all its versions.
class RequestMetrics {
 public:
  RequestMetrics();

  void record(unsigned status, std::chrono::nanoseconds time);

  std::map<unsigned, std::uint64_t> counts_by_status() const;
  prometheus::ClientMetric durations() const { return durations_.Collect(); }

 private:
  mutable std::mutex mutex_;
  std::map<unsigned, std::uint64_t> counts_;
  prometheus::Histogram durations_;
};

// An app's figures last as long as one of its versions shares them.
class RequestMetricsByApp {
 public:
  std::shared_ptr<RequestMetrics> share(const std::string& app);
  std::shared_ptr<const RequestMetrics> find(const std::string& app) const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::weak_ptr<RequestMetrics>> apps_;
  std::size_t size_after_sweep_ = 0;
};

}  // namespace insula
