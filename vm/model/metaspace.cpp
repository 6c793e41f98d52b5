#include "model/metaspace.h"

// The plain SHA-256 functions need none of OpenSSL's providers, whose start-up would double the VM's.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <algorithm>

#include "classfile/reference_maps.h"

namespace insula::vm {

Metaspace::~Metaspace() { arenas_.clear(); }

Arena& Metaspace::create_arena(Tenant& tenant) {
  const std::lock_guard lock{mutex_};
  Arena& arena = *arenas_.emplace_back(std::make_unique<Arena>(*this, tenant));
  arena.marked_ = is_marking_;
  return arena;
}

std::shared_ptr<const ClassImage> Metaspace::private_image(std::vector<std::uint8_t> bytes, Trust trust) {
  return count_image(parse_class(std::move(bytes), trust), false);
}

std::shared_ptr<const ClassImage> Metaspace::shared_image(std::vector<std::uint8_t> bytes) {
  Digest digest;
  SHA256_CTX context;
  SHA256_Init(&context);
  SHA256_Update(&context, bytes.data(), bytes.size());
  SHA256_Final(digest.data(), &context);
  {
    const std::lock_guard lock{mutex_};
    if (const auto known = shared_images_.find(digest); known != shared_images_.end()) {
      if (auto image = known->second.lock()) return image;
    }
  }
  auto image = count_image(parse_class(std::move(bytes)), true);
  const std::lock_guard lock{mutex_};
  shared_images_[digest] = image;
  return image;
}

void Metaspace::for_each_arena(FunctionRef<void(Arena&)> visit) {
  for (const auto& arena : arenas_) visit(*arena);
}

void Metaspace::visit_young_roots(FunctionRef<bool(Ref&)> visit) {
  std::erase_if(young_roots_, [&](const YoungRoot& root) { return !visit(*root.slot); });
}

void Metaspace::sweep() {
  std::erase_if(young_roots_, [](const YoungRoot& root) { return !root.arena->is_marked(); });
  std::erase_if(arenas_, [](const auto& arena) { return !arena->is_marked(); });
  std::erase_if(shared_images_, [](const auto& entry) { return entry.second.expired(); });
  shapes_.release_empty_pages();
  forget_idle_reference_maps();
  unmark_all();
}

void Metaspace::unmark_all() {
  is_marking_ = false;
  for (const auto& arena : arenas_) arena->marked_ = false;
}

void Metaspace::add_used(std::size_t bytes) {
  used_bytes_ += bytes;
  allocated_bytes_ += bytes;
}

std::shared_ptr<const ClassImage> Metaspace::count_image(std::unique_ptr<ClassImage> image, bool is_shared) {
  const std::size_t bytes = image->footprint();
  add_used(bytes);
  if (is_shared) shared_bytes_ += bytes;
  return {image.release(), [this, bytes, is_shared](const ClassImage* dead) {
            used_bytes_ -= bytes;
            if (is_shared) shared_bytes_ -= bytes;
            delete dead;
          }};
}

}  // namespace insula::vm
