#include "deploy/descriptor/inflation_budget.h"

#include <fmt/core.h>

#include "deploy/deploy_error.h"

namespace insula::descriptor {

std::string place_of(const loaders::Source& source, const std::string& name) {
  return fmt::format(fmt::runtime(source.is_jar() ? "{0} in {1}" : "{1}/{0}"), name, source.label());
}

void InflationBudget::spend(std::uint64_t bytes, const loaders::Source& source, const std::string& name) {
  if ((spent_ += bytes) <= limit_) return;
  throw DeployError(DeployError::Kind::too_large,
                    fmt::format("{}: the bundle's jars expand to more than {} bytes", place_of(source, name), limit_),
                    "Remove libraries, or raise bundles.max_expanded_size.");
}

std::optional<std::string> InflationBudget::read(const loaders::Source& source, const std::string& name) {
  std::optional<std::string> bytes = source.read(name);
  if (bytes) spend(bytes->size(), source, name);
  return bytes;
}

}  // namespace insula::descriptor
