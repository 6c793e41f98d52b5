#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>

#include "loaders/source.h"

namespace insula::loaders {
namespace {

namespace fs = std::filesystem;

class Folder final : public Source {
 public:
  Folder(const fs::path& folder, std::string label) : Source(fs::absolute(folder), std::move(label)) {}

  bool is_jar() const override { return false; }

  std::optional<std::string> resolve(const std::string& name) const override {
    // Every class that an app loads is looked for here first, and taking a path apart costs more than the look.
    const bool is_normal = !name.starts_with('.') && !name.starts_with('/') && name.find("/.") == std::string::npos &&
                           name.find("//") == std::string::npos;
    std::string entry = is_normal ? name : fs::path(name).relative_path().lexically_normal().native();
    if (entry == ".." || entry.starts_with("../") || entry.find('\0') != std::string::npos) return std::nullopt;
    if (entry == ".") entry.clear();
    struct stat status{};
    if (::stat((file().native() + '/' + entry).c_str(), &status) != 0) return std::nullopt;
    if (S_ISREG(status.st_mode)) return entry;
    if (!S_ISDIR(status.st_mode)) return std::nullopt;
    return entry.empty() || entry.ends_with('/') ? entry : entry + '/';
  }

  std::optional<std::string> read_if_small(const std::string& entry) const override {
    std::ifstream in(file() / entry, std::ios::binary | std::ios::ate);
    const auto size = static_cast<std::size_t>(std::max<std::streamoff>(in.tellg(), 0));
    if (size > max_entry_bytes) return std::nullopt;
    std::string bytes(size, '\0');
    if (!in.seekg(0).read(bytes.data(), std::ssize(bytes))) {
      throw SourceError(fmt::format("{} in {} cannot be read", entry, label()));
    }
    return bytes;
  }

  std::vector<std::string> names() const override {
    std::vector<std::string> names;
    if (!fs::is_directory(file())) return names;
    for (const fs::directory_entry& each : fs::recursive_directory_iterator(file())) {
      if (each.is_regular_file()) names.push_back(each.path().lexically_relative(file()));
    }
    std::ranges::sort(names);
    return names;
  }
};

}  // namespace

std::shared_ptr<const Source> open_folder(const std::filesystem::path& folder, std::string label) {
  return std::make_shared<Folder>(folder, std::move(label));
}

}  // namespace insula::loaders
