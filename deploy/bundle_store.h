// data_dir, format 1:
//
//   format               "1"
//   lock                 locked by the daemon that uses the folder
//   apps/NAME/N.bundle   the bundle as it was uploaded; the greatest N is the app's version
//   work/                uploads and unpacked versions; emptied at each start
//
// Every change is one rename, so a crash leaves an app at its old version or its new one.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "deploy/files.h"

namespace insula {

struct StoredBundle {
  std::string name;
  std::uint64_t number = 0;
  std::filesystem::path file;
};

// Calls for different apps may overlap. They throw std::filesystem::filesystem_error.
class BundleStore {
 public:
  // Creates the folder if need be, and locks it. Throws std::runtime_error, with one line for the operator.
  explicit BundleStore(const std::filesystem::path& data_dir);

  std::vector<StoredBundle> list() const;

  // A path under work/ that nothing else has.
  std::filesystem::path scratch_path(const std::string& label);

  // Moves `upload`, a file at a scratch path, into the store. It is on disk when this returns.
  void commit(const std::string& name, std::uint64_t number, const std::filesystem::path& upload);
  void remove(const std::string& name);

 private:
  void lock();
  void check_format();

  const std::filesystem::path root_;
  const std::filesystem::path apps_ = root_ / "apps";
  const std::filesystem::path work_ = root_ / "work";
  std::optional<OpenFile> lock_;
  std::atomic<std::uint64_t> scratch_paths_ = 0;
};

}  // namespace insula
