#include "model/arena.h"

#include <algorithm>
#include <ranges>

#include "model/metaspace.h"

namespace insula::vm {
namespace {

// Chunks grow with the arena, so that a lambda form's wastes little.
constexpr std::size_t smallest_chunk = 512;
// An arena past this size maps its memory. That costs nothing until it is used and, unlike malloc's, all goes back.
constexpr std::size_t most_from_malloc = 64 * KiB;
constexpr std::size_t mapping_size = 2 * MiB;

// Coarse enough that a freed shape soon meets a class of its size.
constexpr std::size_t shape_granule = 32;

}  // namespace

Arena::Arena(Metaspace& metaspace, Tenant& tenant) : metaspace_(metaspace), tenant_(tenant) {
  ++tenant_.arenas;
  charge(sizeof(Arena));
}

Arena::~Arena() {
  while (!destructors_.empty()) {
    destructors_.back().destroy(destructors_.back().object);
    destructors_.pop_back();
  }
  for (const std::span<std::byte> shape : shapes_) metaspace_.shapes_.give_back(shape);
  metaspace_.used_bytes_ -= own_bytes_;
  metaspace_.classes_unloaded_ += classes_.size();
  tenant_.metaspace_bytes -= own_bytes_ + image_bytes_;
  tenant_.classes -= classes_.size();
  --tenant_.arenas;
}

void* Arena::allocate(std::size_t size) {
  size = align_up(size, alignof(void*));
  const std::lock_guard lock{metaspace_.mutex_};
  if (size > free_.size() && own_bytes_ + size > most_from_malloc) {
    const Reservation& mapping = mappings_.emplace_front(std::max(size, mapping_size));
    free_ = {mapping.begin(), mapping.size()};
  } else if (size > free_.size()) {
    const std::size_t chunk_size = std::max({size, own_bytes_ / 4, smallest_chunk});
    free_ = {chunks_.emplace_back(std::make_unique<std::byte[]>(chunk_size)).get(), chunk_size};
    charge(chunk_size);
  }
  if (!mappings_.empty()) charge(size);
  return std::exchange(free_, free_.subspan(size)).data();
}

void* Arena::allocate_shape(std::size_t size) {
  size = align_up(size, shape_granule);
  const std::lock_guard lock{metaspace_.mutex_};
  std::byte* shape = metaspace_.shapes_.take(size);
  if (shape == nullptr) return nullptr;
  shapes_.emplace_back(shape, size);
  charge(size);
  return shape;
}

std::string_view Arena::copy(std::string_view text) {
  auto* characters = static_cast<char*>(allocate(text.size()));
  std::ranges::copy(text, characters);
  return {characters, text.size()};
}

void Arena::use(std::shared_ptr<const ClassImage> image) {
  const std::size_t bytes = image->footprint();
  const std::lock_guard lock{metaspace_.mutex_};
  image_bytes_ += bytes;
  tenant_.metaspace_bytes += bytes;
  images_.push_back(std::move(image));
}

void Arena::add_class(Class& klass) {
  const std::lock_guard lock{metaspace_.mutex_};
  classes_.push_back(&klass);
  ++tenant_.classes;
  ++metaspace_.classes_loaded_;
}

void Arena::keep(Ref& slot, Object* object) {
  const std::lock_guard lock{metaspace_.mutex_};
  if (slot != Ref::null || object == nullptr) return;
  std::atomic_ref{slot}.store(encode(object), std::memory_order_release);
  roots_.push_back(&slot);
  metaspace_.young_roots_.push_back({this, &slot});
}

void Arena::for_each_kept(FunctionRef<void(Ref)> visit) const {
  const std::lock_guard lock{metaspace_.mutex_};
  for (const Ref* root : roots_) visit(*root);
}

void Arena::on_death(void* object, void (*destroy)(void*)) {
  const std::lock_guard lock{metaspace_.mutex_};
  destructors_.push_back({object, destroy});
}

void Arena::charge(std::size_t bytes) {
  own_bytes_ += bytes;
  tenant_.metaspace_bytes += bytes;
  metaspace_.add_used(bytes);
}

}  // namespace insula::vm
