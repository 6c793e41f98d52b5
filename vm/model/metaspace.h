#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "classfile/class_image.h"
#include "model/arena.h"
#include "model/shape_space.h"
#include "support/function_ref.h"

namespace insula::vm {

// The arenas, the shapes and the class images. A process has one at a time, as shapes have fixed addresses.
class Metaspace : Immovable {
 public:
  Metaspace() = default;
  ~Metaspace();

  Arena& create_arena(Tenant& tenant);

  // Parse `bytes` and count the image until its last user is gone; they throw MalformedClass. A shared image is found
  // by its SHA-256, and parsed only if no loader has these bytes yet.
  std::shared_ptr<const ClassImage> private_image(std::vector<std::uint8_t> bytes, Trust trust);
  std::shared_ptr<const ClassImage> shared_image(std::vector<std::uint8_t> bytes);

  std::size_t used_bytes() const { return used_bytes_ + Derived::total_bytes(); }
  // Of the images that any loader may share.
  std::size_t shared_bytes() const { return shared_bytes_; }
  std::uint64_t allocated_bytes() const { return allocated_bytes_; }
  std::uint64_t classes_loaded() const { return classes_loaded_; }
  std::uint64_t classes_unloaded() const { return classes_unloaded_; }

  // The rest is for a stopped world.

  void for_each_arena(FunctionRef<void(Arena&)> visit);

  // Visits the arenas' roots that may point at young objects, and forgets those for which `visit` returns false.
  void visit_young_roots(FunctionRef<bool(Ref&)> visit);

  // Until the marking ends, in one of the two ways below, new arenas count as reached.
  void begin_marking() { is_marking_ = true; }
  // Frees every arena that the marking did not reach, and unmarks the rest. Idle reference maps go too.
  void sweep();
  void unmark_all();

 private:
  friend class Arena;
  using Digest = std::array<std::uint8_t, 32>;

  struct YoungRoot {
    Arena* arena;
    Ref* slot;
  };

  void add_used(std::size_t bytes);
  std::shared_ptr<const ClassImage> count_image(std::unique_ptr<ClassImage> image, bool is_shared);

  std::atomic<std::size_t> used_bytes_{};
  std::atomic<std::size_t> shared_bytes_{};
  std::atomic<std::uint64_t> allocated_bytes_{};
  std::atomic<std::uint64_t> classes_loaded_{};
  std::atomic<std::uint64_t> classes_unloaded_{};

  std::mutex mutex_;  // guards what follows, and the arenas' members
  bool is_marking_ = false;
  ShapeSpace shapes_;
  std::map<Digest, std::weak_ptr<const ClassImage>> shared_images_;
  std::vector<YoungRoot> young_roots_;
  std::vector<std::unique_ptr<Arena>> arenas_;
};

}  // namespace insula::vm
