#include "server/metrics/scrape.h"

#include <prometheus/text_serializer.h>

namespace insula {

using prometheus::MetricType;

void Scrape::gauge(const std::string& name, const std::string& help, double value, const Labels& labels) {
  add(name, help, MetricType::Gauge, labels).gauge.value = value;
}

void Scrape::counter(const std::string& name, const std::string& help, double value, const Labels& labels) {
  add(name, help, MetricType::Counter, labels).counter.value = value;
}

void Scrape::summary(const std::string& name, const std::string& help, std::uint64_t count, double sum,
                     const Labels& labels) {
  add(name, help, MetricType::Summary, labels).summary = {.sample_count = count, .sample_sum = sum};
}

void Scrape::histogram(const std::string& name, const std::string& help, prometheus::ClientMetric collected,
                       const Labels& labels) {
  add(name, help, MetricType::Histogram, labels).histogram = std::move(collected.histogram);
}

std::string Scrape::text() const { return prometheus::TextSerializer{}.Serialize(families_); }

prometheus::ClientMetric& Scrape::add(const std::string& name, const std::string& help, MetricType type,
                                      const Labels& labels) {
  const auto [position, is_new] = positions_.try_emplace(name, families_.size());
  if (is_new) families_.push_back({.name = name, .help = help, .type = type});
  return families_[position->second].metric.emplace_back(prometheus::ClientMetric{.label = labels});
}

}  // namespace insula
