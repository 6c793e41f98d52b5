#include "deploy/unpack.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <strings.h>
#include <sys/stat.h>
#include <zip.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <functional>
#include <memory>
#include <vector>

#include "config/quantities.h"
#include "deploy/content_digest.h"
#include "deploy/deploy_error.h"
#include "deploy/files.h"

namespace insula {

namespace fs = std::filesystem;

namespace {

constexpr std::size_t max_entry_name = 1024;
constexpr Bytes max_launch_script = kib(256);  // Spring Boot's has 9 KiB
constexpr unsigned newest_class_format = 61;
constexpr unsigned class_format_of_java_0 = 44;
constexpr const char* rebuild_remedy = "Build the bundle again, and upload all of it.";

struct BundleEntry {
  zip_uint64_t index = 0;
  std::string name;  // relative, without dot segments; a folder's ends in '/'
  std::uint64_t size = 0;
  std::time_t modified = 0;
  unsigned method = 0;  // of compression
};

[[noreturn]] void refuse_entry(std::string_view name, std::string_view cause, const std::string& remedy) {
  throw DeployError{DeployError::Kind::bad_bundle, fmt::format("{} {}", name.substr(0, max_entry_name), cause), remedy};
}

// Some Windows tools separate with '\', and some archivers start every name with "./" or list the root as "/".
std::string safe_entry_name(std::string name) {
  if (name.size() > max_entry_name) {
    refuse_entry(name, fmt::format("has a name of over {} bytes", max_entry_name), "Shorten it.");
  }
  std::ranges::replace(name, '\\', '/');
  const fs::path path{name == "/" ? "." : name};
  if (path.is_absolute() || name.find(":/") == 1 || std::ranges::find(path, "..") != path.end()) {
    refuse_entry(name, "lies outside the bundle", "Give every entry a relative name without \"..\".");
  }
  name = path.lexically_normal();
  for (const std::string_view reserved : {"WEB-INF/", "META-INF/"}) {
    if (::strncasecmp(name.c_str(), reserved.data(), reserved.size()) == 0) name.replace(0, reserved.size(), reserved);
  }
  return name;
}

// Moves a plain JAR's entries to where a WAR has them.
void lay_out_as_war(std::vector<BundleEntry>& entries) {
  const auto any = [&](auto matches) { return std::ranges::any_of(entries, matches, &BundleEntry::name); };
  const auto is_library = [](std::string_view name) { return name.starts_with("lib/") && name.ends_with(".jar"); };
  if (any([](std::string_view name) { return name.starts_with("WEB-INF/"); })) return;

  for (const BundleEntry& entry : entries) {
    if (entry.name.starts_with("BOOT-INF/")) {
      refuse_entry(entry.name, "shows that this is a Spring Boot JAR, which brings its own server",
                   "Package the app as a WAR.");
    }
    if (std::string_view{entry.name}.substr(entry.name.find('/') + 1).starts_with("WEB-INF/")) {
      refuse_entry(entry.name, "is not at the top of the bundle", "Pack the folder's contents, not the folder.");
    }
  }
  const bool has_code = any([&](std::string_view name) { return name.ends_with(".class") || is_library(name); });
  const bool has_site = any([](std::string_view name) { return !name.starts_with("META-INF/"); });
  if (!has_code && has_site) return;  // a WAR of static files
  constexpr std::string_view resources = "META-INF/resources/";
  std::vector<BundleEntry> at_root;
  for (BundleEntry& entry : entries) {
    if (entry.name == "META-INF/context.xml") at_root.push_back(entry);
    if (entry.name == "META-INF/web-fragment.xml") at_root.emplace_back(entry).name = "WEB-INF/web-fragment.xml";
    if (entry.name.starts_with(resources) && entry.name != resources)
      at_root.emplace_back(entry).name.erase(0, resources.size());
    entry.name.insert(0, is_library(entry.name) ? "WEB-INF/" : "WEB-INF/classes/");
  }
  entries.insert(entries.begin(), at_root.begin(), at_root.end());
}

// A class that is malformed is left to the VM, which throws ClassFormatError if the app ever loads it.
void check_class_format(std::string_view name, std::string_view start) {
  const bool is_loadable = name.starts_with("WEB-INF/classes/") && name.ends_with(".class") &&
                           !name.starts_with("WEB-INF/classes/META-INF/") && !name.ends_with("/module-info.class");
  if (!is_loadable || start.size() < 8 || !start.starts_with("\xCA\xFE\xBA\xBE")) return;
  const unsigned format = static_cast<unsigned char>(start[6]) << 8 | static_cast<unsigned char>(start[7]);
  if (format <= newest_class_format) return;
  constexpr unsigned newest_java = newest_class_format - class_format_of_java_0;
  refuse_entry(name,
               fmt::format("has class-file version {} (Java {}); Insula runs up to {} (Java {})", format,
                           format - class_format_of_java_0, newest_class_format, newest_java),
               fmt::format("Recompile it with --release {}.", newest_java));
}

// Spring Boot's "fully executable" WAR is a shell script and then an archive, whose offsets do not count the script.
zip_t* open_behind_script(const fs::path& bundle) {
  std::string start(max_launch_script.count, '\0');
  std::ifstream{bundle, std::ios::binary}.read(start.data(), std::ssize(start));
  const std::size_t first_entry = start.find("PK\3\4");
  if (!start.starts_with("#!") || first_entry == std::string::npos) return nullptr;
  zip_source_t* rest = zip_source_file_create(bundle.c_str(), first_entry, -1, nullptr);
  zip_t* archive = rest == nullptr ? nullptr : zip_open_from_source(rest, ZIP_RDONLY, nullptr);
  if (archive == nullptr) zip_source_free(rest);
  return archive;
}

class Unpacker {
 public:
  Unpacker(const fs::path& bundle, fs::path into, const BundleLimits& limits, UnpackedLibraries& libraries)
      : root_{std::move(into)}, limits_{limits}, libraries_{libraries} {
    int code = 0;
    archive_.reset(zip_open(bundle.c_str(), ZIP_RDONLY, &code));
    if (!archive_) archive_.reset(open_behind_script(bundle));
    if (archive_) return;
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    const std::string cause = zip_error_strerror(&error);
    zip_error_fini(&error);
    throw DeployError{DeployError::Kind::bad_bundle,
                      fmt::format("the bundle is not a zip archive, or is truncated ({})", cause),
                      "Upload a whole WAR or JAR as the request's body, as curl -T does."};
  }

  std::vector<UnpackedLibraries::Claim> run() && {
    std::vector<BundleEntry> entries = list();
    lay_out_as_war(entries);
    fs::create_directory(root_);
    for (const BundleEntry& entry : entries) {
      try {
        extract(entry);
      } catch (const fs::filesystem_error& error) {
        if (error.code() == std::errc::filename_too_long)
          refuse_entry(entry.name, "has too long a name", "Shorten it.");
        if (error.code() != std::errc::not_a_directory && error.code() != std::errc::is_a_directory &&
            error.code() != std::errc::file_exists) {
          throw;
        }
        refuse_entry(entry.name, "uses one name for both a file and a folder", rebuild_remedy);
      }
    }
    return std::move(claims_);
  }

 private:
  // Files come before folders, so that a complaint names a file where it can.
  std::vector<zip_stat_t> read_directory() const {
    const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(archive_.get(), 0));
    check_entry_count(count);
    std::vector<zip_stat_t> directory(count);
    for (zip_uint64_t index = 0; index < count; ++index) {
      if (zip_stat_index(archive_.get(), index, 0, &directory[index]) != 0) {
        refuse_damaged(fmt::format("entry {}", index), zip_strerror(archive_.get()));
      }
    }
    std::ranges::stable_partition(
        directory, [](std::string_view name) { return !name.ends_with('/'); }, &zip_stat_t::name);
    return directory;
  }

  // Refuses, before a byte is written, all that the archive's directory gives away.
  std::vector<BundleEntry> list() const {
    std::vector<BundleEntry> entries;
    std::uint64_t room = limits_.max_expanded_size.count;
    for (const zip_stat_t& stat : read_directory()) {
      BundleEntry entry{stat.index, safe_entry_name(stat.name), stat.size, stat.mtime, stat.comp_method};
      if (entry.name.empty() || entry.name == "." || entry.name.starts_with("__MACOSX/")) continue;
      if (is_link(entry.index)) refuse_entry(entry.name, "is a symbolic link", "Pack the file that it points to.");
      if (entry.size > room) {
        throw DeployError{
            DeployError::Kind::too_large,
            fmt::format("with {}, the bundle expands to over {}", entry.name, to_string(limits_.max_expanded_size)),
            "Make it smaller, or raise bundles.max_expanded_size."};
      }
      room -= entry.size;
      entries.push_back(std::move(entry));
    }
    if (entries.empty()) refuse_entry("the bundle", "is empty", rebuild_remedy);
    return entries;
  }

  void check_entry_count(std::uint64_t count) const {
    if (count <= limits_.max_entries) return;
    throw DeployError{DeployError::Kind::too_large, fmt::format("the bundle has over {} entries", limits_.max_entries),
                      "Pack fewer files and folders, or raise bundles.max_entries."};
  }

  bool is_link(zip_uint64_t index) const {
    zip_uint8_t system = 0;
    zip_uint32_t attributes = 0;
    zip_file_get_external_attributes(archive_.get(), index, 0, &system, &attributes);
    return system == ZIP_OPSYS_UNIX && S_ISLNK(attributes >> 16);
  }

  // Folders that the archive only implies count as entries too.
  void create_folders(const fs::path& relative) {
    if (relative == last_folder_) return;
    fs::path folder = root_;
    for (const fs::path& part : relative) {
      folder /= part;
      if (fs::create_directory(folder)) check_entry_count(++created_);
    }
    last_folder_ = relative;
  }

  // Of two entries with one name, the later wins.
  void extract(const BundleEntry& entry) {
    create_folders(fs::path{entry.name}.parent_path());
    if (entry.name.ends_with('/')) return;
    check_entry_count(++created_);

    const fs::path file = root_ / entry.name;
    if (!entry.name.starts_with("WEB-INF/lib/") || !entry.name.ends_with(".jar")) return write(entry, file, nullptr);

    // A jar that is compressed as it was before is known without inflating it.
    ContentDigest packed;
    packed.add(fmt::format("{} bytes by method {}:", entry.size, entry.method));
    read(entry, ZIP_FL_COMPRESSED, [&](std::string_view bytes) { packed.add(bytes); });
    const std::string packed_digest = packed.finish();
    fs::remove(file);
    UnpackedLibraries::Claim claim = libraries_.link(packed_digest, file);
    if (!claim) {
      ContentDigest contents;
      write(entry, file, &contents);
      claim = libraries_.add(packed_digest, contents.finish(), file);
    }
    claims_.push_back(std::move(claim));
  }

  void write(const BundleEntry& entry, const fs::path& file, ContentDigest* digest) {
    OpenFile out{file, O_WRONLY | O_CREAT | O_TRUNC, digest != nullptr ? mode_t{0444} : mode_t{0644}};
    std::uint64_t written = 0;
    read(entry, 0, [&](std::string_view bytes) {
      if (written == 0) check_class_format(entry.name, bytes);
      written += bytes.size();
      if (written > entry.size) refuse_damaged(entry.name, "it is larger than the archive says");
      if (digest != nullptr) digest->add(bytes);
      out.write(bytes);
    });
    const std::array<timespec, 2> times{{{.tv_nsec = UTIME_OMIT}, {.tv_sec = entry.modified}}};
    ::futimens(out.descriptor(), times.data());  // so that Last-Modified is the same after a restart
  }

  void read(const BundleEntry& entry, zip_flags_t flags, const std::function<void(std::string_view)>& take) {
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> in{zip_fopen_index(archive_.get(), entry.index, flags),
                                                                zip_fclose};
    if (!in) refuse_damaged(entry.name, zip_strerror(archive_.get()));
    while (const zip_int64_t size = zip_fread(in.get(), buffer_.data(), buffer_.size())) {
      if (size < 0) refuse_damaged(entry.name, zip_file_strerror(in.get()));
      take({buffer_.data(), static_cast<std::size_t>(size)});
    }
  }

  [[noreturn]] static void refuse_damaged(std::string_view name, std::string_view cause) {
    refuse_entry(name, fmt::format("cannot be unpacked: {}", cause), rebuild_remedy);
  }

  const fs::path root_;
  const BundleLimits& limits_;
  UnpackedLibraries& libraries_;
  std::vector<UnpackedLibraries::Claim> claims_;
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive_{nullptr, zip_discard};
  std::vector<char> buffer_ = std::vector<char>(kib(64).count);
  fs::path last_folder_;
  std::uint64_t created_ = 0;
};

}  // namespace

std::vector<UnpackedLibraries::Claim> unpack_bundle(const fs::path& bundle, const fs::path& into,
                                                    const BundleLimits& limits, UnpackedLibraries& libraries) {
  return Unpacker{bundle, into, limits, libraries}.run();
}

}  // namespace insula
