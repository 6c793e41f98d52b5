// Folders and archives for the tests of deploy/.
#pragma once

#include <gmock/gmock.h>
#include <sys/stat.h>
#include <zip.h>

#include <fstream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "deploy/deploy_error.h"
#include "deploy/files.h"

namespace insula {

using Entries = std::vector<std::pair<std::string, std::string>>;

inline ScratchPath temporary_folder() {
  std::string pattern = std::filesystem::temp_directory_path() / "insula-test-XXXXXX";
  return ScratchPath{::mkdtemp(pattern.data())};
}

inline std::string contents_of(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream{file}.rdbuf();
  return text.str();
}

// An entry named "link" is a symbolic link.
inline std::string zip_of(const Entries& entries) {
  const ScratchPath folder = temporary_folder();
  const std::filesystem::path file = folder.path() / "bundle.zip";
  zip_t* archive = zip_open(file.c_str(), ZIP_CREATE, nullptr);
  for (const auto& [name, data] : entries) {
    const auto index = zip_file_add(archive, name.c_str(), zip_source_buffer(archive, data.data(), data.size(), 0), 0);
    if (name == "link") zip_file_set_external_attributes(archive, index, 0, ZIP_OPSYS_UNIX, unsigned{S_IFLNK} << 16);
  }
  zip_close(archive);
  return contents_of(file);
}

inline auto is_refused(DeployError::Kind kind, const std::string& cause) {
  using testing::Property;
  return testing::Throws<DeployError>(
      AllOf(Property(&DeployError::kind, kind), Property(&DeployError::what, testing::HasSubstr(cause))));
}

}  // namespace insula
