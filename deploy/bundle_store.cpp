#include "deploy/bundle_store.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <charconv>
#include <fstream>

#include "config/app_name.h"

namespace insula {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view store_format = "1";

// The versions in an app's folder, oldest first. Other files are left for later releases.
std::vector<StoredBundle> bundles_in(const fs::path& folder) {
  std::vector<StoredBundle> bundles;
  for (const fs::path& file : fs::directory_iterator{folder}) {
    const std::string name = file.filename();
    std::uint64_t number = 0;
    const auto [rest, error] = std::from_chars(name.data(), name.data() + name.size(), number);
    if (error == std::errc{} && std::string_view{rest} == ".bundle") bundles.push_back(StoredBundle::at(file, number));
  }
  std::ranges::sort(bundles, {}, &StoredBundle::number);
  return bundles;
}

// Gives up at a fault, as the next start tries again.
void remove_tree(const fs::path& path, const std::stop_token& stop) {
  std::error_code fault;
  if (fs::is_directory(fs::symlink_status(path, fault))) {
    for (fs::directory_iterator entry{path, fault}; entry != fs::directory_iterator{}; entry.increment(fault)) {
      if (stop.stop_requested()) return;
      remove_tree(*entry, stop);
    }
  }
  fs::remove(path, fault);
}

}  // namespace

StoredBundle StoredBundle::at(const fs::path& file, std::uint64_t number) {
  return {number, file, fs::file_size(file), std::chrono::file_clock::to_sys(fs::last_write_time(file))};
}

BundleStore::BundleStore(const fs::path& data_dir) : root_{fs::absolute(data_dir)} {
  try {
    // Bundles hold passwords.
    if (fs::create_directories(root_)) fs::permissions(root_, fs::perms::others_all, fs::perm_options::remove);
    lock();
    check_format();
    empty_work_folder();
    fs::create_directory(logs_);
    if (fs::create_directory(apps_)) sync_folder(root_);
  } catch (const fs::filesystem_error& error) {
    throw std::runtime_error{fmt::format("cannot use data_dir {}: {}", root_.string(), error.code().message())};
  }
}

void BundleStore::lock() {
  lock_.emplace(root_ / "lock", O_RDWR | O_CREAT);
  if (::flock(lock_->descriptor(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) throw fs::filesystem_error{"cannot lock", {errno, std::generic_category()}};
  throw std::runtime_error{
      fmt::format("data_dir {} is in use by another Insula. Stop it, or choose another data_dir.", root_.string())};
}

void BundleStore::check_format() {
  const fs::path file = root_ / "format";
  if (!fs::exists(file)) {
    // Somebody else's work/ must not be emptied.
    if (fs::exists(work_) || fs::exists(apps_)) {
      throw std::runtime_error{fmt::format(
          "data_dir {} has apps/ or work/ but no format file, so it is not Insula's. Choose an empty folder.",
          root_.string())};
    }
    return write_durably(file, fmt::format("{}\n", store_format), 0644);
  }
  std::string found;
  std::ifstream{file} >> found;
  if (found != store_format) {
    throw std::runtime_error{
        fmt::format("data_dir {} has format {:?}, and this release reads format {}. Run the release that wrote it.",
                    root_.string(), found, store_format)};
  }
}

// Removing what a thousand apps have left takes longer than starting them, so a start waits for it only if the disk may
// not hold their files twice.
void BundleStore::empty_work_folder() {
  if (const fs::space_info disk = fs::space(root_); disk.available < disk.capacity / 10) {
    fs::remove_all(work_);
    fs::remove_all(discarded_);
  } else if (fs::exists(work_) && !fs::is_empty(work_)) {
    fs::create_directory(discarded_);
    unsigned number = 1;
    while (fs::exists(discarded_ / std::to_string(number))) ++number;
    fs::rename(work_, discarded_ / std::to_string(number));
  }
  fs::create_directory(work_);
  if (fs::exists(discarded_))
    remover_ = std::jthread{[this](const std::stop_token& stop) { remove_tree(discarded_, stop); }};
}

std::vector<StoredApp> BundleStore::list() const {
  std::vector<StoredApp> apps;
  for (const fs::directory_entry& folder : fs::directory_iterator{apps_}) {
    const std::string name = folder.path().filename();
    if (!folder.is_directory() || !is_valid_app_name(name)) continue;
    StoredApp app{name, bundles_in(folder), fs::exists(folder.path() / "stopped")};
    if (!app.bundles.empty()) apps.push_back(std::move(app));
  }
  std::ranges::sort(apps, {}, &StoredApp::name);
  return apps;
}

fs::path BundleStore::scratch_path(const std::string& label) {
  return work_ / fmt::format("{}-{}", label, ++scratch_paths_);
}

std::vector<StoredBundle> BundleStore::commit(const std::string& name, std::uint64_t number, const fs::path& upload,
                                              unsigned history) {
  const fs::path folder = apps_ / name;
  const fs::path file = folder / fmt::format("{}.bundle", number);
  OpenFile{upload, O_RDONLY}.sync();
  fs::create_directory(folder);
  sync_folder(apps_);
  std::vector<StoredBundle> bundles = bundles_in(folder);
  bundles.push_back(StoredBundle::at(upload, number));
  bundles.back().file = file;

  std::error_code ignored;
  fs::rename(upload, file);
  try {
    sync_folder(folder);
  } catch (const fs::filesystem_error&) {
    fs::remove(file, ignored);  // a version that was refused must not come back
    throw;
  }
  while (bundles.size() > history + 1) {
    remove_without_waiting(bundles.front().file);
    bundles.erase(bundles.begin());
  }
  return bundles;
}

// The current bundle goes last, so that none of those in between is ever the app's version.
std::vector<StoredBundle> BundleStore::revert(const std::string& name, std::uint64_t number) {
  std::vector<StoredBundle> bundles = bundles_in(apps_ / name);
  const auto later = std::ranges::upper_bound(bundles, number, {}, &StoredBundle::number);
  for (auto bundle = later; bundle != bundles.end(); ++bundle) {
    fs::remove(bundle->file);
    sync_folder(apps_ / name);
  }
  bundles.erase(later, bundles.end());
  return bundles;
}

void BundleStore::set_stopped(const std::string& name, bool is_stopped) {
  const fs::path mark = apps_ / name / "stopped";
  if (is_stopped) return write_durably(mark, {}, 0644);
  if (fs::remove(mark)) sync_folder(apps_ / name);
}

void BundleStore::tag(const std::string& name, const std::string& tag, const fs::path& bundle) {
  const fs::path folder = tags_ / name;
  const ScratchPath link{scratch_path("tag")};
  fs::create_directories(folder);
  fs::create_hard_link(bundle, link.path());
  fs::rename(link.path(), folder / tag);
  for (const fs::path& changed : {folder, tags_, root_}) sync_folder(changed);

  std::vector<fs::directory_entry> tags{fs::directory_iterator{folder}, {}};
  std::ranges::sort(tags, std::greater{}, [](const fs::directory_entry& file) { return file.last_write_time(); });
  for (std::size_t i = max_tags; i < tags.size(); ++i) fs::remove(tags[i]);
}

void BundleStore::remove(const std::string& name) {
  if (!fs::exists(apps_ / name)) return;
  const ScratchPath removed{scratch_path(name)};
  fs::rename(apps_ / name, removed.path());
  sync_folder(apps_);
}

}  // namespace insula
