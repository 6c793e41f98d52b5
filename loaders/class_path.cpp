#include "loaders/class_path.h"

#include <boost/algorithm/string/predicate.hpp>
#include <set>

namespace insula::loaders {

void ClassPath::add_jars(const std::filesystem::path& folder, const std::string& label) {
  if (!std::filesystem::is_directory(folder)) return;
  std::set<std::string> names;
  for (const auto& each : std::filesystem::directory_iterator(folder)) {
    // macOS archivers put the attributes of a.jar into ._a.jar.
    const std::string name = each.path().filename();
    if (each.is_regular_file() && boost::iends_with(name, ".jar") && !name.starts_with("._")) names.insert(name);
  }
  for (const std::string& name : names) add(open_jar(folder / name, std::filesystem::path(label) / name));
}

std::optional<std::size_t> ClassPath::find(const std::string& name, std::size_t from) const {
  for (std::size_t at = from; at < sources_.size(); ++at) {
    if (sources_[at]->resolve(name)) return at;
  }
  return std::nullopt;
}

}  // namespace insula::loaders
