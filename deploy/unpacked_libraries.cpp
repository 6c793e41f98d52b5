#include "deploy/unpacked_libraries.h"

#include "deploy/files.h"
#include "loaders/file_identity.h"
#include "loaders/source.h"

namespace insula {

namespace fs = std::filesystem;
using loaders::FileIdentity;

struct UnpackedLibraries::Library {
  Library(fs::path place, const fs::path& file) : kept{std::move(place)} {
    fs::create_hard_link(file, kept.path());
    identity = FileIdentity::of(kept.path());
  }

  // An app may have written to its link.
  bool link_as(const fs::path& file) const {
    if (FileIdentity::of(kept.path()) != identity) return false;
    std::error_code failure;
    fs::create_hard_link(kept.path(), file, failure);
    return !failure;
  }

  void hold_open() {
    try {
      jar = loaders::open_jar(kept.path(), {});
    } catch (const loaders::SourceError&) {
      jar = nullptr;  // it is reported, by its own name, to whoever puts it on a class path
    }
  }

  const ScratchPath kept;
  std::optional<FileIdentity> identity;
  std::shared_ptr<const loaders::Source> jar;
};

UnpackedLibraries::Claim UnpackedLibraries::link(const std::string& packed_digest, const fs::path& file) {
  std::unique_lock lock{mutex_};
  const Claim known = find(packed_digest);
  lock.unlock();
  return known && known->link_as(file) ? known : nullptr;
}

// All under the lock, so that apps that start side by side end up with one copy.
UnpackedLibraries::Claim UnpackedLibraries::add(const std::string& packed_digest, const std::string& digest,
                                                const fs::path& file) {
  const std::lock_guard lock{mutex_};
  std::erase_if(by_digest_, [](const auto& each) { return each.second.expired(); });
  Claim library = find(digest);
  if (const ScratchPath link{scratch_path_()}; library && library->link_as(link.path())) {
    fs::rename(link.path(), file);
  } else {
    const auto fresh = std::make_shared<Library>(scratch_path_(), file);
    fresh->hold_open();
    library = fresh;
  }
  by_digest_[digest] = by_digest_[packed_digest] = library;
  return library;
}

UnpackedLibraries::Claim UnpackedLibraries::find(const std::string& digest) const {
  const auto known = by_digest_.find(digest);
  return known == by_digest_.end() ? nullptr : known->second.lock();
}

}  // namespace insula
