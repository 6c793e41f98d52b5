#include "loaders/source.h"

#include <fmt/core.h>

namespace insula::loaders {

std::optional<std::string> Source::read(const std::string& name) const {
  const auto entry = resolve(name);
  if (!entry || entry->empty() || entry->ends_with('/')) return std::nullopt;
  if (auto bytes = read_if_small(*entry)) return bytes;
  throw SourceError(fmt::format("{} in {} is larger than the limit of {} MiB", *entry, label(), max_entry_bytes >> 20));
}

}  // namespace insula::loaders
