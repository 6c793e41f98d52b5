#pragma once

#include <prometheus/metric_family.h>

#include <map>
#include <string>
#include <vector>

namespace insula {

// The samples of one scrape, gathered into their families in whatever order they come.
class Scrape {
 public:
  using Labels = std::vector<prometheus::ClientMetric::Label>;

  void gauge(const std::string& name, const std::string& help, double value, const Labels& labels = {});
  void counter(const std::string& name, const std::string& help, double value, const Labels& labels = {});
  void summary(const std::string& name, const std::string& help, std::uint64_t count, double sum, const Labels& labels);
  void histogram(const std::string& name, const std::string& help, prometheus::ClientMetric collected,
                 const Labels& labels = {});

  // In Prometheus's text format 0.0.4.
  std::string text() const;

 private:
  prometheus::ClientMetric& add(const std::string& name, const std::string& help, prometheus::MetricType type,
                                const Labels& labels);

  std::vector<prometheus::MetricFamily> families_;
  std::map<std::string, std::size_t> positions_;
};

}  // namespace insula
