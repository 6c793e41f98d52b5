#include "deploy/unpacked_libraries.h"

#include "deploy/files.h"

namespace insula {

namespace fs = std::filesystem;
using loaders::FileIdentity;

// The identity is checked on the new link, so the copy cannot be swapped between the check and the linking.
bool UnpackedLibraries::link(const std::string& digest, const fs::path& file) {
  const std::lock_guard lock{mutex_};
  const ScratchPath link{file.parent_path() / (digest + ".link")};
  for (auto [copy, end] = copies_.equal_range(digest); copy != end; copy = copies_.erase(copy)) {
    std::error_code gone;
    fs::create_hard_link(copy->second.file, link.path(), gone);
    if (gone) continue;
    if (FileIdentity::of(link.path()) == copy->second.identity) {
      fs::rename(link.path(), file);
      note(digest, {file, copy->second.identity});
      return true;
    }
    fs::remove(link.path());
  }
  return false;
}

void UnpackedLibraries::add(const std::string& digest, const fs::path& file) {
  const std::lock_guard lock{mutex_};
  if (const auto identity = FileIdentity::of(file)) note(digest, {file, *identity});
}

void UnpackedLibraries::note(const std::string& digest, Copy copy) {
  copies_.emplace(digest, std::move(copy));
  if (copies_.size() <= 2 * size_after_pruning_) return;
  std::erase_if(copies_, [](const auto& each) { return FileIdentity::of(each.second.file) != each.second.identity; });
  size_after_pruning_ = copies_.size();
}

}  // namespace insula
