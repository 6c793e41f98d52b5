// data_dir, format 1:
//
//   format               "1"
//   lock                 locked by the daemon that uses the folder
//   apps/NAME/N.bundle   the bundle as it was uploaded; the greatest N is the app's version, the others its history
//   apps/NAME/stopped    present while the app is not to run
//   apps/NAME/watched    which file of watch_dir the app came from
//   tags/NAME/TAG        a bundle that was deployed with a tag; it outlives the app
//   logs/NAME.log        an app's output; it outlives the app
//   work/                uploads and unpacked versions; emptied at each start
//   discarded/           what work/ held at a start, while it is being removed
//
// Every change takes effect with one rename or unlink, so a crash leaves an app at its old version or its new one.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "deploy/files.h"

namespace insula {

struct StoredBundle {
  std::uint64_t number = 0;
  std::filesystem::path file;
  std::uint64_t size = 0;
  std::chrono::system_clock::time_point deployed_at;

  static StoredBundle at(const std::filesystem::path& file, std::uint64_t number);
};

struct StoredApp {
  std::string name;
  std::vector<StoredBundle> bundles;  // oldest first; the last is the app's version
  bool is_stopped = false;
};

// Calls for different apps may overlap. They throw std::filesystem::filesystem_error.
class BundleStore {
 public:
  // Creates the folder if need be, and locks it. Throws std::runtime_error, with one line for the operator.
  explicit BundleStore(const std::filesystem::path& data_dir);

  // By name. Each has a bundle.
  std::vector<StoredApp> list() const;
  std::filesystem::path folder_of(const std::string& name) const { return apps_ / name; }
  std::filesystem::path log_of(const std::string& name) const { return logs_ / (name + ".log"); }

  // A path under work/ that nothing else has.
  std::filesystem::path scratch_path(const std::string& label);

  // Changes are on disk when they return. The first two return the app's bundles.
  //
  // Moves `upload`, a file at a scratch path, into the store, and keeps `history` earlier bundles.
  std::vector<StoredBundle> commit(const std::string& name, std::uint64_t number, const std::filesystem::path& upload,
                                   unsigned history);
  // Makes the bundle `number` the app's version, by removing the later ones.
  std::vector<StoredBundle> revert(const std::string& name, std::uint64_t number);
  void set_stopped(const std::string& name, bool is_stopped);
  void remove(const std::string& name);

  // A tag is spelled like an app's name. An app keeps its `max_tags` newest.
  static constexpr std::size_t max_tags = 10;
  void tag(const std::string& name, const std::string& tag, const std::filesystem::path& bundle);
  std::filesystem::path tagged(const std::string& name, const std::string& tag) const { return tags_ / name / tag; }

 private:
  void lock();
  void check_format();
  void empty_work_folder();

  const std::filesystem::path root_;
  const std::filesystem::path apps_ = root_ / "apps";
  const std::filesystem::path tags_ = root_ / "tags";
  const std::filesystem::path logs_ = root_ / "logs";
  const std::filesystem::path work_ = root_ / "work";
  const std::filesystem::path discarded_ = root_ / "discarded";
  std::optional<OpenFile> lock_;
  std::atomic<std::uint64_t> scratch_paths_ = 0;
  std::jthread remover_;
};

}  // namespace insula
