#include <fmt/core.h>
#include <zip.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <charconv>
#include <map>
#include <mutex>
#include <sstream>

#include "loaders/file_identity.h"
#include "loaders/source.h"

namespace insula::loaders {
namespace {

constexpr std::string_view versions_folder = "META-INF/versions/";
constexpr const char* manifest_entry = "META-INF/MANIFEST.MF";

// A class is looked for in every jar before its own, and a flat table tells a miss from one cache line.
template <class Value>
using NameTable = boost::unordered_flat_map<std::string_view, Value, std::hash<std::string_view>>;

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

// An open zip file and its index. It does not know what its users call it, so they pass a `label` for messages.
class Archive {
 public:
  Archive(const std::filesystem::path& file, const std::string& label) {
    int code = 0;
    zip_.reset(zip_open(file.c_str(), ZIP_RDONLY, &code));
    if (!zip_) {
      zip_error_t error;
      zip_error_init_with_code(&error, code);
      const std::string message = fmt::format("{} is not a readable jar: {}", label, zip_error_strerror(&error));
      zip_error_fini(&error);
      throw SourceError(message);
    }
    index_entries(label);
  }

  std::optional<std::string> resolve(const std::string& name) const {
    if (const auto better = versioned_.find(name); better != versioned_.end()) return std::string(better->second.entry);
    if (entries_.contains(name)) return name;
    if (name.ends_with(".class")) return std::nullopt;  // most misses, and not the name of a folder
    if (std::string folder = name + '/'; entries_.contains(folder)) return folder;
    return std::nullopt;
  }

  std::optional<std::string> read_if_small(const std::string& entry, const std::string& label) const {
    const auto failure = [&](std::string_view cause) {
      return SourceError(fmt::format("{} in {} cannot be read: {}", entry, label, cause));
    };
    const zip_uint64_t index = entries_.at(entry);
    const std::lock_guard one_reader(reading_);
    zip_stat_t stat;
    if (zip_stat_index(zip_.get(), index, 0, &stat) != 0) throw failure(zip_strerror(zip_.get()));
    if (stat.size > max_entry_bytes) return std::nullopt;
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> in(zip_fopen_index(zip_.get(), index, 0), zip_fclose);
    if (!in) throw failure(zip_strerror(zip_.get()));

    // The checksum is compared on reaching the end, so read past the declared size.
    std::string bytes(stat.size, '\0');
    char excess = 0;
    const zip_int64_t count = zip_fread(in.get(), bytes.data(), bytes.size());
    const zip_int64_t more = zip_fread(in.get(), &excess, 1);
    if (count < 0 || more < 0) throw failure(zip_file_strerror(in.get()));
    if (count != std::ssize(bytes) || more != 0) throw failure("its size is not the declared one");
    return bytes;
  }

  std::vector<std::string> names() const {
    std::vector<std::string> names;
    for (const auto& [name, index] : entries_) {
      if (!name.ends_with('/') && !versioned_.contains(name)) names.emplace_back(name);
    }
    for (const auto& [name, version] : versioned_) names.emplace_back(name);
    std::ranges::sort(names);
    return names;
  }

  // Whoever asks while it is being derived waits for it.
  std::shared_ptr<const void> remember(std::type_index kind,
                                       const std::function<std::shared_ptr<const void>()>& derive) const {
    const std::lock_guard lock(deriving_);
    std::shared_ptr<const void>& fact = facts_[kind];
    if (!fact) fact = derive();
    return fact;
  }

 private:
  struct Version {
    int release = 0;
    std::string_view entry;
  };

  void index_entries(const std::string& label) {
    const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(zip_.get(), 0));
    entries_.reserve(count);
    std::vector<std::string_view> versions;
    for (zip_uint64_t index = 0; index < count; ++index) {
      // Java takes names to be UTF-8, whatever the entry's flag says.
      const char* const raw = zip_get_name(zip_.get(), index, ZIP_FL_ENC_RAW);
      if (raw == nullptr) continue;
      const std::string_view name = raw;
      entries_[name] = index;
      if (name.starts_with(versions_folder) && !name.ends_with('/')) versions.push_back(name);
    }
    if (versions.empty() || !entries_.contains(manifest_entry)) return;
    if (!declares_multi_release(read_if_small(manifest_entry, label).value_or(""))) return;
    for (const std::string_view entry : versions) index_version(entry);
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

  std::unique_ptr<zip_t, void (*)(zip_t*)> zip_{nullptr, zip_discard};
  mutable std::mutex reading_;  // a zip_t has one file position
  // The keys point into zip_. Neither table changes after construction, so looking up takes no lock.
  NameTable<zip_uint64_t> entries_;
  NameTable<Version> versioned_;

  mutable std::mutex deriving_;
  mutable std::map<std::type_index, std::shared_ptr<const void>> facts_;
};

// An archive holds its file open, so no other file can take that identity while it lives.
class OpenArchives {
 public:
  // Never destroyed: a deployment may run on while the process exits.
  static OpenArchives& instance() {
    static auto* const archives = new OpenArchives;
    return *archives;
  }

  std::uint64_t bytes() {
    const std::lock_guard lock(mutex_);
    std::uint64_t total = 0;
    for (const auto& [identity, archive] : archives_) total += archive.expired() ? 0 : identity.size;
    return total;
  }

  std::shared_ptr<const Archive> open(const std::filesystem::path& file, const std::string& label) {
    const std::optional<FileIdentity> identity = FileIdentity::of(file);
    if (!identity) return std::make_shared<const Archive>(file, label);  // which says what is wrong
    std::unique_lock lock(mutex_);
    if (auto known = archives_[*identity].lock()) return known;
    lock.unlock();
    auto opened = std::make_shared<const Archive>(file, label);
    lock.lock();
    std::erase_if(archives_, [](const auto& each) { return each.second.expired(); });
    if (auto opened_meanwhile = archives_[*identity].lock()) return opened_meanwhile;
    archives_[*identity] = opened;
    return opened;
  }

 private:
  std::mutex mutex_;
  std::map<FileIdentity, std::weak_ptr<const Archive>> archives_;
};

class Jar final : public Source {
 public:
  Jar(const std::filesystem::path& file, std::string label, std::shared_ptr<const Archive> archive)
      : Source(std::filesystem::absolute(file), std::move(label)), archive_(std::move(archive)) {}

  bool is_jar() const override { return true; }
  std::optional<std::string> resolve(const std::string& name) const override { return archive_->resolve(name); }
  std::optional<std::string> read_if_small(const std::string& entry) const override {
    return archive_->read_if_small(entry, label());
  }
  std::vector<std::string> names() const override { return archive_->names(); }

 private:
  AnyFact remember(std::type_index kind, const std::function<AnyFact()>& derive) const override {
    return archive_->remember(kind, derive);
  }

  std::shared_ptr<const Archive> archive_;
};

}  // namespace

std::shared_ptr<const Source> open_jar(const std::filesystem::path& file, std::string label) {
  std::shared_ptr<const Archive> archive = OpenArchives::instance().open(file, label);
  return std::make_shared<Jar>(file, std::move(label), std::move(archive));
}

std::uint64_t open_jar_bytes() { return OpenArchives::instance().bytes(); }

}  // namespace insula::loaders
