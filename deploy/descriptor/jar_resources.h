#pragma once

#include <filesystem>

#include "deploy/descriptor/survey.h"
#include "deploy/files.h"

namespace insula::descriptor {

// The files in a jar's META-INF/resources, unpacked and read-only. As a fact of the jar, they serve every version that
// has it, and are removed with the last.
class JarResources {
 public:
  // Unpacks into the new folder `into`. Throws DeployError and loaders::SourceError.
  JarResources(std::filesystem::path into, const loaders::Source& jar, const Survey& survey, InflationBudget& budget);

  const std::filesystem::path& folder() const { return folder_.path(); }
  const Names& files() const { return files_; }

 private:
  ScratchPath folder_;
  Names files_;
};

}  // namespace insula::descriptor
