#include "deploy/watched_folder.h"

#include <spdlog/spdlog.h>
#include <zip.h>

#include <boost/algorithm/string/predicate.hpp>
#include <fstream>
#include <utility>

#include "deploy/deploy_error.h"
#include "deploy/in_parallel.h"

namespace insula {

namespace fs = std::filesystem;

namespace {

// Which file an app was deployed from, and the version that this made.
struct WatchRecord {
  explicit WatchRecord(const fs::path& file) { std::ifstream{file} >> stamp >> version; }
  std::string stamp;
  std::uint64_t version = 0;
};

// A zip's directory comes last, so one that is still being copied does not open.
bool ends_too_soon(const fs::path& file) {
  int error = ZIP_ER_OK;
  zip_t* archive = zip_open(file.c_str(), ZIP_RDONLY, &error);
  if (archive != nullptr) zip_discard(archive);
  return error == ZIP_ER_NOZIP;
}

}  // namespace

WatchedFolder::WatchedFolder(fs::path folder, Deployer& deployer, const BundleStore& store)
    : folder_{std::move(folder)}, deployer_{deployer}, store_{store} {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) throw std::runtime_error{fmt::format("cannot use watch_dir {}: {}", folder_.string(), error.message())};
}

std::map<std::string, WatchedFolder::Sighting> WatchedFolder::look() const {
  std::map<std::string, Sighting> found;
  for (const fs::directory_entry& entry : fs::directory_iterator{folder_}) {
    const std::string name = entry.path().stem();
    const std::string extension = entry.path().extension();
    if (name.starts_with('.') || !(boost::iequals(extension, ".war") || boost::iequals(extension, ".jar"))) continue;
    std::error_code no_file;
    const std::uintmax_t size = entry.file_size(no_file);
    if (no_file || (found.contains(name) && found[name].file > entry.path())) continue;  // a.war before a.jar
    found[name] = {entry.path(), fmt::format("{}@{}", size, entry.last_write_time(no_file).time_since_epoch().count())};
  }
  return found;
}

void WatchedFolder::scan() {
  std::map<std::string, Sighting> found;
  try {
    found = look();
    was_readable_ = true;
  } catch (const fs::filesystem_error& error) {
    if (std::exchange(was_readable_, false)) {
      spdlog::warn("cannot read watch_dir {}: {}; its apps stay as they are", folder_.string(), error.code().message());
    }
    return;
  }
  for (const auto& [name, watch] : watches_) found.try_emplace(name);

  std::vector<std::string> due;
  for (const auto& [name, sighting] : found) {
    Watch& watch = watches_[name];
    const bool has_changed = watch.last != sighting;
    if (has_changed) watch = {sighting};
    if (!watch.is_settled && !(has_changed && has_scanned_)) due.push_back(name);
  }
  has_scanned_ = true;
  start_in_parallel(due, [&](const std::string& name) {
    Watch& watch = watches_.at(name);
    try {
      watch.is_settled = watch.last.file.empty() ? undeploy(name) : deploy(name, watch.last);
    } catch (const std::exception& error) {
      spdlog::error("watch_dir: {:?} is left as it was: {:?}", name, error.what());
      watch.is_settled = true;
    }
  });
  std::erase_if(watches_, [](const auto& each) { return each.second.is_settled && each.second.last.file.empty(); });
}

bool WatchedFolder::deploy(const std::string& name, const Sighting& sighting) {
  if (WatchRecord{record_of(name)}.stamp == sighting.stamp) return true;
  const std::string file = sighting.file.filename();
  if (ends_too_soon(sighting.file)) {
    spdlog::warn("watch_dir: {:?} is not a whole zip file; it is looked at again when it changes", file);
    return true;
  }
  try {
    const AppStatus app = deployer_.deploy(name, Deployer::Upload::of_file(sighting.file)).app;
    write_durably(record_of(name), fmt::format("{} {}\n", sighting.stamp, app.stored_version), 0644);
    spdlog::info("watch_dir: {:?} is deployed", file);
    return true;
  } catch (const DeployError& error) {
    if (error.kind() == DeployError::Kind::busy || error.kind() == DeployError::Kind::shutting_down) return false;
    spdlog::error("watch_dir: cannot deploy {:?}: {:?}. {}", file, error.what(), error.remedy());
    return true;
  }
}

// A version that has come another way since is not the folder's to remove.
bool WatchedFolder::undeploy(const std::string& name) {
  try {
    if (deployer_.app(name).stored_version != WatchRecord{record_of(name)}.version) return true;
    deployer_.undeploy(name);
    spdlog::info("watch_dir: the file of {} has gone, and so has the app", name);
    return true;
  } catch (const DeployError& error) {
    if (error.kind() == DeployError::Kind::storage) throw;
    return error.kind() != DeployError::Kind::busy;
  }
}

}  // namespace insula
