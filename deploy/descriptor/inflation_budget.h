#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include "loaders/source.h"

namespace insula::descriptor {

// How messages name an entry: "a/B.class in WEB-INF/lib/a.jar".
std::string place_of(const loaders::Source& source, const std::string& name);

// Counts what is inflated from the jars within a bundle, which the bundle's own limit does not see. Its methods may be
// called from any thread, and throw DeployError once the budget is spent.
class InflationBudget {
 public:
  explicit InflationBudget(std::uint64_t bytes) : limit_(bytes) {}

  void spend(std::uint64_t bytes, const loaders::Source& source, const std::string& name);
  // As Source::read.
  std::optional<std::string> read(const loaders::Source& source, const std::string& name);

 private:
  std::uint64_t limit_;
  std::atomic<std::uint64_t> spent_ = 0;
};

}  // namespace insula::descriptor
