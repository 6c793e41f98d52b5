#include "deploy/descriptor/jar_resources.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "deploy/deploy_error.h"

namespace insula::descriptor {
namespace {

std::filesystem::path web_path_of(const std::string& entry, const loaders::Source& jar) {
  constexpr std::string_view prefix = "META-INF/resources/";
  auto path = std::filesystem::path(entry.substr(prefix.size())).lexically_normal();
  if (!path.is_absolute() && !path.empty() && *path.begin() != "..") return path;
  throw DeployError(DeployError::Kind::bad_bundle, fmt::format("{} in {} leads outside the app", entry, jar.label()),
                    "Remove that entry from the jar.");
}

bool only_an_app_may_have(std::string_view path) {
  return path.starts_with("WEB-INF/classes/") || path.starts_with("WEB-INF/lib/") || path == "WEB-INF/web.xml";
}

}  // namespace

JarResources::JarResources(std::filesystem::path into, const loaders::Source& jar, const Survey& survey,
                           InflationBudget& budget)
    : folder_(std::move(into)) {
  for (const std::string& entry : survey.resources) {
    const std::filesystem::path path = web_path_of(entry, jar);
    if (only_an_app_may_have(path.native())) continue;
    try {
      std::filesystem::create_directories((folder() / path).parent_path());
      OpenFile(folder() / path, O_WRONLY | O_CREAT | O_EXCL, 0444).write(budget.read(jar, entry).value_or(""));
      files_.push_back(path);
    } catch (const std::filesystem::filesystem_error& error) {
      // Of two entries that need one name, the first has it.
      if (error.code() == std::errc::not_a_directory || error.code() == std::errc::file_exists) continue;
      throw DeployError(DeployError::Kind::storage,
                        fmt::format("{} in {} cannot be unpacked: {}", entry, jar.label(), error.code().message()),
                        "Check that data_dir has free space.");
    }
  }
}

}  // namespace insula::descriptor
