#include <fmt/core.h>
#include <zip.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <mutex>
#include <sstream>
#include <unordered_map>

#include "loaders/source.h"

namespace insula::loaders {
namespace {

constexpr std::string_view versions_folder = "META-INF/versions/";

// Only the main section counts, and it ends at the first empty line (JAR File Specification).
bool declares_multi_release(const std::string& manifest) {
  std::istringstream lines(manifest);
  for (std::string line; std::getline(lines, line);) {
    boost::trim_right(line);
    if (line.empty()) break;
    if (boost::iequals(line, "Multi-Release: true")) return true;
  }
  return false;
}

class Jar final : public Source {
 public:
  Jar(const std::filesystem::path& file, std::string name) : Source(std::filesystem::absolute(file), std::move(name)) {
    int code = 0;
    archive_.reset(zip_open(file.c_str(), ZIP_RDONLY, &code));
    if (!archive_) {
      zip_error_t error;
      zip_error_init_with_code(&error, code);
      const std::string message = fmt::format("{} is not a readable jar: {}", label(), zip_error_strerror(&error));
      zip_error_fini(&error);
      throw SourceError(message);
    }
    index_entries();
  }

  bool is_jar() const override { return true; }

  std::optional<std::string> resolve(const std::string& name) const override {
    if (const auto better = versioned_.find(name); better != versioned_.end()) return std::string(better->second.entry);
    if (entries_.contains(name)) return name;
    if (std::string folder = name + '/'; entries_.contains(folder)) return folder;
    return std::nullopt;
  }

  std::optional<std::string> read_if_small(const std::string& entry) const override {
    const zip_uint64_t index = entries_.at(entry);
    const std::lock_guard one_reader(mutex_);
    zip_stat_t stat;
    if (zip_stat_index(archive_.get(), index, 0, &stat) != 0) fail(entry, zip_strerror(archive_.get()));
    if (stat.size > max_entry_bytes) return std::nullopt;
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> in(zip_fopen_index(archive_.get(), index, 0), zip_fclose);
    if (!in) fail(entry, zip_strerror(archive_.get()));

    // The checksum is compared on reaching the end, so read past the declared size.
    std::string bytes(stat.size, '\0');
    char excess = 0;
    const zip_int64_t count = zip_fread(in.get(), bytes.data(), bytes.size());
    const zip_int64_t more = zip_fread(in.get(), &excess, 1);
    if (count < 0 || more < 0) fail(entry, zip_file_strerror(in.get()));
    if (count != std::ssize(bytes) || more != 0) fail(entry, "its size is not the declared one");
    return bytes;
  }

  std::vector<std::string> names() const override {
    std::vector<std::string> names;
    for (const auto& [name, index] : entries_) {
      if (!name.ends_with('/') && !versioned_.contains(name)) names.emplace_back(name);
    }
    for (const auto& [name, version] : versioned_) names.emplace_back(name);
    std::ranges::sort(names);
    return names;
  }

 private:
  struct Version {
    int release = 0;
    std::string_view entry;
  };

  void index_entries() {
    const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(archive_.get(), 0));
    entries_.reserve(count);
    for (zip_uint64_t index = 0; index < count; ++index) {
      // Java takes names to be UTF-8, whatever the entry's flag says.
      if (const char* name = zip_get_name(archive_.get(), index, ZIP_FL_ENC_RAW)) entries_[name] = index;
    }
    if (!declares_multi_release(read("META-INF/MANIFEST.MF").value_or(""))) return;
    for (const auto& [entry, index] : entries_) {
      if (entry.starts_with(versions_folder) && !entry.ends_with('/')) index_version(entry);
    }
  }

  void index_version(std::string_view entry) {
    const char* const end = entry.data() + entry.size();
    int release = 0;
    const auto [slash, error] = std::from_chars(entry.data() + versions_folder.size(), end, release);
    if (error != std::errc{} || slash == end || *slash != '/' || release < 8 || release > java_release) return;
    const std::string_view name(slash + 1, end);
    if (name.starts_with("META-INF/")) return;
    if (Version& best = versioned_[name]; release > best.release) best = {release, entry};
  }

  [[noreturn]] void fail(const std::string& entry, std::string_view cause) const {
    throw SourceError(fmt::format("{} in {} cannot be read: {}", entry, label(), cause));
  }

  std::unique_ptr<zip_t, void (*)(zip_t*)> archive_{nullptr, zip_discard};
  mutable std::mutex mutex_;  // a zip_t has one file position
  // The keys point into archive_. Neither table changes after construction, so looking up takes no lock.
  std::unordered_map<std::string_view, zip_uint64_t> entries_;
  std::unordered_map<std::string_view, Version> versioned_;
};

}  // namespace

std::shared_ptr<const Source> open_jar(const std::filesystem::path& file, std::string label) {
  return std::make_shared<Jar>(file, std::move(label));
}

}  // namespace insula::loaders
